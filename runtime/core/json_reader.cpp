#include <fmt/core.h>
#include <simdjson.h>
#include <boost/container/small_vector.hpp>
#include <boost/container/static_vector.hpp>

#include <variant>

#include "runtime/core/failure.hpp"
#include "runtime/core/json.hpp"
#include "runtime/core/limits.hpp"
#include "runtime/core/names.hpp"
#include "runtime/core/scanner.hpp"
#include "runtime/core/unicode.hpp"
#include "runtime/core/value_text.hpp"

namespace skald {
namespace {

using JsonNode = simdjson::ondemand::value;
using JsonKind = simdjson::ondemand::json_type;

/// A fault of the text as a whole, not of the field where it was noticed.
class MalformedJson : public std::runtime_error {
 public:
  explicit MalformedJson(std::string_view cause) : std::runtime_error{fmt::format("not valid JSON: {}", cause)} {}
};

[[noreturn]] void failToParse(simdjson::error_code error) {
  switch (error) {
    case simdjson::UTF8_ERROR: throw MalformedJson{"it is not UTF-8"};
    case simdjson::UNCLOSED_STRING: throw MalformedJson{"a string has no closing quote"};
    case simdjson::UNESCAPED_CHARS: throw MalformedJson{"a string holds a raw line break or control character"};
    case simdjson::STRING_ERROR: throw MalformedJson{"a string holds a bad escape"};
    case simdjson::MEMALLOC: throw std::bad_alloc{};
    default: throw MalformedJson{"a value, comma, colon, quote or bracket is missing or out of place"};
  }
}

template <class T>
T parsedOrFail(simdjson::simdjson_result<T> result) {
  if (result.error() != simdjson::SUCCESS) failToParse(result.error());
  return std::move(result).value_unsafe();
}

std::string_view withoutTrailingSpace(std::string_view text) {
  const auto isSpace = [](char byte) { return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t'; };
  while (!text.empty() && isSpace(text.back())) text.remove_suffix(1);
  return text;
}

bool isJsonNumber(std::string_view token) {
  Scanner scanner{token};
  scanner.take("-");
  if (!scanner.take("0") && scanner.takeDigits().empty()) return false;
  if (scanner.take(".") && scanner.takeDigits().empty()) return false;
  if (scanner.take("e")) {
    scanner.takeMinus();
    if (scanner.takeDigits().empty()) return false;
  }
  return scanner.atEnd();
}

/// The text of a number, `true`, `false` or `null`. simdjson would check it only by converting it, through a double.
std::string_view checkedAtom(JsonNode& node) {
  const std::string_view token = withoutTrailingSpace(node.raw_json_token());
  if (isJsonNumber(token) || token == "null" || token == "true" || token == "false") return token;
  throw MalformedJson{fmt::format("`{}` is not a value", excerptOf(token))};
}

std::string expectedJson(const Type& type) {
  switch (type.kind) {
    case Kind::None: return "null";
    case Kind::Bool: return "true or false";
    case Kind::Int: return "a whole number";
    case Kind::Decimal: return fmt::format("a number of at most {} digits", Decimal::maxDigits);
    case Kind::Timestamp: return R"(a timestamp such as "2027-03-27T12:00:00Z")";
    case Kind::Duration: return R"(a duration such as "1h30m")";
    case Kind::Enum: {
      constexpr std::size_t mostListed = 12;
      std::string cases;
      for (std::size_t index = 0; index < std::min(type.fields.size(), mostListed); ++index) {
        cases += fmt::format(R"({}"{}")", index > 0 ? ", " : "", type.fields[index].wireName);
      }
      return fmt::format("one of {}{}", cases, type.fields.size() > mostListed ? ", ..." : "");
    }
    case Kind::Record:
    case Kind::Map: return "an object";
    case Kind::List:
    case Kind::Set: return "an array";
    default: return std::string{describe(type.kind)};
  }
}

[[noreturn]] void failForScalar(const Type& type, std::string_view text, bool quoted) {
  const std::string found = quoted ? fmt::format(R"("{}")", excerptOf(text)) : excerptOf(text);
  if (type.kind == Kind::Timestamp && parseInstant(std::string{text} + 'Z')) {
    throw Failure{
        fmt::format("the timestamp {} has no offset; end it with Z for UTC, or with one such as +02:00", found)};
  }
  if (type.kind == Kind::Int && isJsonNumber(text)) {
    const auto number = Decimal::parse(text);
    if (number ? number->normalised().scale() == 0 : text.find('.') == std::string_view::npos) {
      throw Failure{fmt::format("{} does not fit in an int, which holds {} to {}", found, INT64_MIN, INT64_MAX)};
    }
  }
  throw Failure{fmt::format("expected {}, found {}", expectedJson(type), found)};
}

Value scalarOrFail(const Type& type, std::string_view text, bool quoted) {
  if (auto value = parseScalar(type, text)) return std::move(*value);
  failForScalar(type, text, quoted);
}

/// One pass over one document. A `Failure` concerns the place that `path()` then gives.
class JsonReader {
 public:
  explicit JsonReader(const Program& program) : program_{program} {}

  Value readDocument(const Type& type, std::string_view json) {
    if (json.size() > limits::messageBytes) {
      throw Failure{fmt::format("the data is larger than {} MiB", limits::messageBytes / limits::mebibyte)};
    }
    if (json.starts_with("\ufeff")) json.remove_prefix(3);
    thread_local simdjson::ondemand::parser parser;
    thread_local std::string buffer;
    // Inside brackets a lone scalar reads like any other value, and a token follows every value.
    buffer.assign(1, '[').append(json).append(1, ']').append(simdjson::SIMDJSON_PADDING, ' ');
    document_ = parsedOrFail(parser.iterate(buffer.data(), json.size() + 2, buffer.size()));
    std::optional<Value> result;
    for (auto element : parsedOrFail(document_.get_array())) {
      JsonNode node = parsedOrFail(element);
      if (result) throw MalformedJson{"more follows the first value"};
      result = read(type, node);
    }
    if (document_.current_location().error() == simdjson::SUCCESS) throw MalformedJson{"a bracket closes nothing"};
    if (!result) throw MalformedJson{"it is empty"};
    return std::move(*result);
  }

  [[nodiscard]] std::string path() const {
    std::string text;
    for (const PathStep& step : path_) {
      if (const auto* field = std::get_if<const Field*>(&step)) {
        text.append(text.empty() ? "" : ".").append((*field)->wireName);
      } else if (const auto* index = std::get_if<std::size_t>(&step)) {
        text += fmt::format("[{}]", *index);
      } else if (const auto* key = std::get_if<std::string_view>(&step)) {
        text += fmt::format(R"(["{}"])", excerptOf(*key));
      }
    }
    return text;
  }

 private:
  using PathStep = std::variant<std::monostate, const Field*, std::size_t, std::string_view>;

  void enter() {
    if (path_.size() == limits::nesting) {
      path_.resize(1);
      throw Failure{fmt::format("the data nests more than {} deep", limits::nesting)};
    }
    path_.emplace_back();
  }

  void forEachElement(JsonNode& array, auto visit) {
    enter();
    std::size_t index = 0;
    for (auto element : parsedOrFail(array.get_array())) {
      JsonNode node = parsedOrFail(element);
      path_.back() = index;
      visit(index++, node);
    }
    path_.pop_back();
  }

  void forEachMember(JsonNode& object, auto visit) {
    enter();
    for (auto member : parsedOrFail(object.get_object())) {
      auto field = parsedOrFail(member);
      const std::string_view name = parsedOrFail(field.unescaped_key());
      path_.back() = name;
      visit(name, field.value());
    }
    path_.pop_back();
  }

  /// Checks what simdjson would skip unseen.
  void check(JsonNode& node) {
    const auto checkPart = [this](auto /*where*/, JsonNode& part) { check(part); };
    switch (parsedOrFail(node.type())) {
      case JsonKind::array: forEachElement(node, checkPart); break;
      case JsonKind::object: forEachMember(node, checkPart); break;
      case JsonKind::string: parsedOrFail(node.get_string()); break;
      default: checkedAtom(node);
    }
  }

  Value readUntouched(JsonNode& node) {
    const std::string_view token = withoutTrailingSpace(node.raw_json_token());
    check(node);
    if (token != "[" && token != "{") return Value::json(token);
    return Value::json(withoutTrailingSpace({&token.front(), parsedOrFail(document_.current_location())}));
  }

  Value read(const Type& type, JsonNode& node, const std::optional<Value>& fallback = {}) {
    const JsonKind kind = parsedOrFail(node.type());
    if (kind == JsonKind::null) {
      checkedAtom(node);
      if (type.optional || type.kind == Kind::None) return {};
      if (fallback && type.kind != Kind::Json) return *fallback;
    }
    if (type.kind == Kind::Json) return readUntouched(node);
    switch (kind) {
      case JsonKind::string: {
        const std::string_view text = parsedOrFail(node.get_string());
        return type.kind == Kind::String ? Value::string(text) : scalarOrFail(type, text, true);
      }
      case JsonKind::object:
        if (type.kind == Kind::Record) return readRecord(type, node);
        if (type.kind == Kind::Map) return readMembers(type, node);
        throw Failure{fmt::format("expected {}, found an object", expectedJson(type))};
      case JsonKind::array:
        if (type.kind >= Kind::List) return readElements(type, node);
        throw Failure{fmt::format("expected {}, found an array", expectedJson(type))};
      default: return readAtom(type, kind, checkedAtom(node));
    }
  }

  static Value readAtom(const Type& type, JsonKind kind, std::string_view token) {
    const bool numeric = type.kind == Kind::Int || type.kind == Kind::Decimal || type.kind == Kind::Enum;
    if (!(kind == JsonKind::number ? numeric : type.kind == Kind::Bool)) failForScalar(type, token, false);
    return scalarOrFail(type, token, false);
  }

  Value readRecord(const Type& type, JsonNode& object) {
    const std::span<const Field> fields = type.fields;
    boost::container::small_vector<Value, 8> values(fields.size());
    boost::container::small_vector<bool, 32> given(fields.size());
    std::size_t likely = 0;
    forEachMember(object, [&](std::string_view name, JsonNode& node) {
      if (likely >= fields.size() || fields[likely].wireName != name) {
        const auto found = findByWireName(fields, name);
        if (!found) return check(node);
        likely = *found;
      }
      const std::size_t index = likely++;
      path_.back() = &fields[index];
      if (std::exchange(given[index], true)) {
        throw Failure{fmt::format(R"(this field is given twice, the second time as "{}")", excerptOf(name))};
      }
      values[index] = read(program_.types[fields[index].type], node, fields[index].fallback);
    });
    for (std::size_t index = 0; index < fields.size(); ++index) {
      if (!given[index]) values[index] = valueIfAbsent(fields[index]);
    }
    return Value::record(std::span{values.data(), values.size()});
  }

  Value valueIfAbsent(const Field& field) {
    const Type& type = program_.types[field.type];
    if (field.fallback || type.optional) return field.fallback.value_or(Value{});
    path_.emplace_back(&field);
    throw Failure{fmt::format("this field is missing; expected {}", expectedJson(type))};
  }

  static void putOnce(Value& map, const Value& key, Value value) {
    const std::size_t before = map.size();
    map.put(key, std::move(value));
    if (map.size() == before) throw Failure{"this key is given twice"};
  }

  Value readMembers(const Type& type, JsonNode& object) {
    Value map = Value::collection(Kind::Map);
    forEachMember(object, [&](std::string_view name, JsonNode& node) {
      if (!servesAsJsonName(program_.types[type.key])) throw Failure{"expected an array of [key, value] pairs"};
      const Value key = scalarOrFail(program_.types[type.key], name, true);
      putOnce(map, key, read(program_.types[type.element], node));
    });
    return map;
  }

  void readPair(const Type& type, JsonNode& array, Value& map) {
    boost::container::static_vector<Value, 2> pair;
    if (parsedOrFail(array.type()) == JsonKind::array) {
      forEachElement(array, [&](std::size_t index, JsonNode& node) {
        if (index == 2) throw Failure{"expected the end of a [key, value] pair"};
        pair.push_back(read(program_.types[index == 0 ? type.key : type.element], node));
      });
    }
    if (pair.size() != 2) throw Failure{"expected a [key, value] pair"};
    putOnce(map, pair[0], std::move(pair[1]));
  }

  Value readElements(const Type& type, JsonNode& array) {
    Value collection = Value::collection(type.kind);
    forEachElement(array, [&](std::size_t /*index*/, JsonNode& node) {
      if (type.kind == Kind::Map) return readPair(type, node, collection);
      collection.add(read(program_.types[type.element], node));
    });
    return collection;
  }

  const Program& program_;
  simdjson::ondemand::document document_;
  boost::container::static_vector<PathStep, limits::nesting + 1> path_;
};

Result<Value> decodeAs(const Program& program, const Type& type, std::string_view json) {
  const bool isEmptyRecord = type.kind == Kind::Record && type.fields.empty() && json == "{}";
  if (isEmptyRecord) return Value::record(std::span<Value>{});  // as many replies are
  JsonReader reader{program};
  try {
    return reader.readDocument(type, json);
  } catch (const MalformedJson& error) {
    const std::string path = reader.path();
    return Problem{"invalid_data", path.empty() ? error.what() : fmt::format("{}, near `{}`", error.what(), path)};
  } catch (const Failure& failure) {
    const std::string path = reader.path();
    return Problem{"invalid_data", path.empty() ? failure.what() : fmt::format("`{}`: {}", path, failure.what())};
  }
}

}  // namespace

Result<Value> decodeJson(const Program& program, TypeId type, std::string_view json) {
  return decodeAs(program, program.types[type], json);
}

bool isWellFormedJson(std::string_view json) {
  return !json.starts_with("\ufeff") && decodeAs({}, {.kind = Kind::Json}, json);
}

}  // namespace skald
