#include "runtime/core/value_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "runtime/core/failure.hpp"
#include "runtime/core/limits.hpp"
#include "runtime/core/names.hpp"
#include "runtime/core/scanner.hpp"
#include "runtime/core/unicode.hpp"

namespace skald {
namespace {

std::string_view nameWithoutMark(const Type& type) {
  return std::string_view{type.name}.substr(0, type.name.find('?'));
}

/// For anything but a record or a collection.
std::string scalarText(const Type& type, const Value& value) {
  switch (value.kind()) {
    case Kind::None: return "none";
    case Kind::Bool: return value.asBool() ? "true" : "false";
    case Kind::Int: return std::to_string(value.asInt());
    case Kind::Decimal: return value.asDecimal().text();
    case Kind::Uuid: return value.asUuid().text();
    case Kind::Timestamp: return formatInstant(value.asTimestamp());
    case Kind::Duration: return formatDuration(value.asDuration());
    case Kind::Enum: return caseOf(type, value).name;
    default: return std::string{value.asText()};
  }
}

class SourceTextWriter {
 public:
  SourceTextWriter(const Program& program, bool normalise) : program_{program}, normalise_{normalise} {}

  std::string plain(TypeId type, const Value& value) && {
    if (value.kind() < Kind::Record) return scalar(program_.types[type], value);
    return std::move(*this).source(type, value);
  }
  std::string source(TypeId type, const Value& value) && {
    write(type, value);
    return std::move(out_);
  }

 private:
  [[nodiscard]] std::string scalar(const Type& type, const Value& value) const {
    return normalise_ && value.kind() == Kind::Decimal ? value.asDecimal().normalised().text()
                                                       : scalarText(type, value);
  }

  void write(TypeId id, const Value& value) {
    const Type& type = program_.types[id];
    if (out_.size() > limits::stepOutputBytes) throw Failure{"a value is too large to write as text"};
    if (value.kind() >= Kind::Enum) value.expect(type.kind);
    switch (value.kind()) {
      case Kind::String:
      case Kind::Uuid:
      case Kind::Timestamp: return writeQuoted(scalar(type, value));
      case Kind::Record: return writeRecord(type, value);
      case Kind::List:
      case Kind::Set:
      case Kind::Map: return writeCollection(type, value);
      case Kind::Enum: out_.append(nameWithoutMark(type)).append("."); [[fallthrough]];
      default: out_ += scalar(type, value);
    }
  }

  void writeQuoted(std::string_view text) {
    out_ += '"';
    for (; !text.empty(); text.remove_prefix(1)) {
      const auto byte = static_cast<unsigned char>(text.front());
      if (byte == '"' || byte == '\\' || text.starts_with("${")) out_ += '\\';
      switch (byte) {
        case '\n': out_ += "\\n"; break;
        case '\r': out_ += "\\r"; break;
        case '\t': out_ += "\\t"; break;
        default: out_ += byte < ' ' || byte == 0x7f ? fmt::format("\\u{{{:x}}}", byte) : std::string{text.front()};
      }
    }
    out_ += '"';
  }

  void writeRecord(const Type& type, const Value& record) {
    const std::span<const Value> fields = fieldsOf(type, record);
    out_.append(nameWithoutMark(type)).append(" {");
    for (std::size_t index = 0; index < fields.size(); ++index) {
      out_.append(index == 0 ? " " : ", ").append(type.fields[index].name).append(": ");
      write(type.fields[index].type, fields[index]);
    }
    out_ += fields.empty() ? "}" : " }";
  }

  void writeCollection(const Type& type, const Value& collection) {
    out_ += '[';
    std::string_view separator;
    for (const auto& entry : collection.entries()) {
      out_ += std::exchange(separator, ", ");
      if (type.kind == Kind::Map) {
        write(type.key, entry.key);
        out_ += ": ";
      }
      write(type.element, type.kind == Kind::Set ? entry.key : entry.value);
    }
    out_ += ']';
  }

  const Program& program_;
  bool normalise_;
  std::string out_;
};

std::optional<std::int64_t> parseWhole(std::string_view text) {
  std::int64_t number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc{} && stop == text.data() + text.size()) return number;
  const auto decimal = Decimal::parse(text);
  return decimal ? decimal->exactInt() : std::nullopt;
}

std::optional<bool> parseTruth(std::string_view text) {
  Scanner scanner{text};
  const bool truth = scanner.take("true");
  return (truth || scanner.take("false")) && scanner.atEnd() ? std::optional{truth} : std::nullopt;
}

/// By wire name, else by name, else by number.
std::optional<std::uint32_t> parseCase(const Type& type, std::string_view text) {
  if (const auto index = findByWireName(type.fields, text)) return index;
  const auto named = std::ranges::find(type.fields, text, &Field::name);
  const auto index = named != type.fields.end() ? named - type.fields.begin() : parseWhole(text).value_or(-1);
  if (index < 0 || index >= std::ssize(type.fields)) return std::nullopt;
  return static_cast<std::uint32_t>(index);
}

std::optional<Value> valueIfParsed(const auto& parsed, auto make) {
  return parsed ? std::optional{make(*parsed)} : std::nullopt;
}

}  // namespace

const Field& caseOf(const Type& type, const Value& value) {
  if (value.asEnumCase() < type.fields.size()) return type.fields[value.asEnumCase()];
  throw Failure{fmt::format("`{}` has no case {}", type.name, value.asEnumCase())};
}

std::span<const Value> fieldsOf(const Type& type, const Value& value) {
  if (value.fields().size() == type.fields.size()) return value.fields();
  throw Failure{fmt::format("expected `{}`, found a record of {} fields", type.name, value.fields().size())};
}

std::string plainText(const Program& program, TypeId type, const Value& value) {
  return SourceTextWriter{program, false}.plain(type, value);
}

std::string sourceText(const Program& program, TypeId type, const Value& value) {
  return SourceTextWriter{program, false}.source(type, value);
}

std::string keyText(const Program& program, TypeId type, const Value& value) {
  if (value.kind() == Kind::String) return std::string{value.asText()};
  return SourceTextWriter{program, true}.plain(type, value);
}

std::optional<Value> parseScalar(const Type& type, std::string_view text) {
  switch (type.kind) {
    case Kind::Bool: return valueIfParsed(parseTruth(text), Value::boolean);
    case Kind::Int: return valueIfParsed(parseWhole(text), Value::integer);
    case Kind::Decimal: return valueIfParsed(Decimal::parse(text), Value::decimal);
    case Kind::String: return text.size() <= limits::messageBytes ? std::optional{Value::string(text)} : std::nullopt;
    case Kind::Uuid: return valueIfParsed(Uuid::parse(text), Value::uuid);
    case Kind::Timestamp: return valueIfParsed(parseInstant(text), Value::timestamp);
    case Kind::Duration: return valueIfParsed(parseDuration(text), Value::duration);
    case Kind::Enum: return valueIfParsed(parseCase(type, text), Value::enumCase);
    default: return std::nullopt;
  }
}

std::optional<Value> parseKey(const Program& program, TypeId id, std::string_view text) {
  const Type& type = program.types[id];
  if (!isUtf8(text)) return std::nullopt;
  // `keyText` gives a case's name, which may also be another case's wire name.
  const auto named = std::ranges::find(type.fields, text, &Field::name);
  if (type.kind != Kind::Enum || named == type.fields.end()) return parseScalar(type, text);
  return Value::enumCase(static_cast<std::uint32_t>(named - type.fields.begin()));
}

}  // namespace skald
