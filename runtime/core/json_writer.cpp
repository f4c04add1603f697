#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cstring>

#include "runtime/core/failure.hpp"
#include "runtime/core/json.hpp"
#include "runtime/core/limits.hpp"
#include "runtime/core/unicode.hpp"
#include "runtime/core/value_text.hpp"

namespace skald {
namespace {

constexpr auto plainJsonBytes = [] {
  std::array<bool, 256> plain{};
  for (std::size_t byte = ' '; byte < 0x7f; ++byte) plain[byte] = byte != '"' && byte != '\\';
  return plain;
}();

/// How many bytes at the start of `text` need no escape and no check.
std::size_t plainJsonPrefix(std::string_view text) {
  constexpr std::size_t wordBytes = sizeof(std::uint64_t);
  const auto isPlainAt = [&](std::size_t offset) {
    constexpr std::uint64_t ones = 0x0101010101010101U;
    std::uint64_t word = 0;
    std::memcpy(&word, text.data() + offset, wordBytes);
    // A byte's top bit ends up set if it is below a space, above `~`, a quote or a backslash.
    const std::uint64_t marks =
        (word - ones * ' ') | (word + ones) | word | ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones);
    return (marks & ones << 7U) == 0;
  };
  std::size_t plain = 0;
  while (plain + wordBytes < text.size() && isPlainAt(plain)) plain += wordBytes;
  if (text.size() >= wordBytes && plain + wordBytes >= text.size() && isPlainAt(text.size() - wordBytes)) {
    return text.size();
  }
  while (plain < text.size() && plainJsonBytes[static_cast<unsigned char>(text[plain])]) ++plain;
  return plain;
}

/// Writes the first character of `text`, which is not plain ASCII, and gives its size.
std::size_t appendSpecialCharacter(Appender& out, std::string_view text) {
  const auto byte = static_cast<unsigned char>(text.front());
  if (byte >= 0x80) {
    const std::size_t size = firstCharacterSize(text);
    out += size > 0 ? text.substr(0, size) : "\ufffd";
    return size > 0 ? size : 1;
  }
  switch (byte) {
    case '"': out += "\\\""; break;
    case '\\': out += "\\\\"; break;
    case '\n': out += "\\n"; break;
    case '\r': out += "\\r"; break;
    case '\t': out += "\\t"; break;
    default: out += fmt::format("\\u{:04x}", byte);
  }
  return 1;
}

std::string formatTimeSpan(Duration duration) {
  const auto days = std::chrono::floor<std::chrono::days>(std::chrono::abs(duration));
  const std::chrono::hh_mm_ss time{std::chrono::abs(duration) - days};
  std::string text = duration < Duration{} ? "-" : "";
  if (days.count() > 0) text += fmt::format("{}.", days.count());
  text += fmt::format("{:02}:{:02}:{:02}", time.hours().count(), time.minutes().count(), time.seconds().count());
  if (time.subseconds() > Duration{}) text += fmt::format(".{:06}0", time.subseconds().count());
  return text;
}

class JsonValueWriter {
 public:
  JsonValueWriter(std::string& out, const Program& program, JsonStyle style)
      : out_{out}, program_{program}, style_{style}, mostBytes_{out.size() + limits::stepOutputBytes} {}

  void write(TypeId id, const Value& value) {
    const Type& type = program_.types[id];
    if (out_.size() > mostBytes_) throw Failure{"a value is too large to write as JSON"};
    switch (value.isNone() && type.optional ? Kind::None : type.kind) {
      case Kind::None:
        value.expect(Kind::None);
        out_ += "null";
        return;
      case Kind::Bool: out_ += value.asBool() ? "true" : "false"; return;
      case Kind::Int: {
        const fmt::format_int digits{value.asInt()};
        out_ += {digits.data(), digits.size()};
        return;
      }
      case Kind::Decimal: return value.asDecimal().appendTo(out_.flush());
      case Kind::String: return appendJsonString(out_, value.asText());
      case Kind::Uuid:
        return between('"', '"',
                       [&] { out_.write<Uuid::textBytes>([&](char* at) { return value.asUuid().writeAt(at); }); });
      case Kind::Timestamp:
        return between('"', '"', [&] {
          out_.write<instantBytes>([&](char* at) { return writeInstant(at, value.asTimestamp()); });
        });
      case Kind::Duration:
        return appendJsonString(out_, (style_ == JsonStyle::Own ? formatDuration : formatTimeSpan)(value.asDuration()));
      case Kind::Json:
        value.expect(Kind::Json);
        out_ += value.asText();
        return;
      case Kind::Enum: return writeCase(type, caseOf(type, value));
      case Kind::Record: return between('{', '}', [&] { writeFields(type, fieldsOf(type, value)); });
      case Kind::List:
      case Kind::Set:
      case Kind::Map: return writeCollection(type, value);
    }
  }

 private:
  void between(char open, char close, auto writeInside) {
    out_ += open;
    writeInside();
    out_ += close;
  }

  /// A case's number is its position, unless its wire name is one.
  void writeCase(const Type& type, const Field& item) {
    if (style_ == JsonStyle::Own) return appendJsonString(out_, item.wireName);
    std::int64_t number = 0;
    const char* end = item.wireName.data() + item.wireName.size();
    const auto read = std::from_chars(item.wireName.data(), end, number);
    out_ += std::to_string(read.ec == std::errc{} && read.ptr == end ? number : &item - type.fields.data());
  }

  void writeName(const Field& field) {
    const std::string& name = field.wireName;
    if (style_ != JsonStyle::DotNetPascalCase || name != field.name) return appendJsonString(out_, name);
    const std::string_view initial = firstCodePoints(name, 1);
    appendJsonString(out_, upperCase(initial) + name.substr(initial.size()));
  }

  void writeFields(const Type& type, std::span<const Value> fields) {
    for (std::size_t index = 0; index < fields.size(); ++index) {
      if (index > 0) out_ += ',';
      writeName(type.fields[index]);
      out_ += ':';
      write(type.fields[index].type, fields[index]);
    }
  }

  void writeCollection(const Type& type, const Value& collection) {
    collection.expect(type.kind);
    const bool asObject = type.kind == Kind::Map && servesAsJsonName(program_.types[type.key]);
    out_ += asObject ? '{' : '[';
    bool first = true;
    for (const auto& entry : collection.entries()) {
      if (!std::exchange(first, false)) out_ += ',';
      if (type.kind != Kind::Map) {
        write(type.element, collection.itemIn(entry));
      } else if (asObject) {
        writeMember(type, entry);
      } else {
        writePair(type, entry);
      }
    }
    out_ += asObject ? '}' : ']';
  }

  void writeMember(const Type& map, const Value::Entries::Entry& entry) {
    if (const Type& key = program_.types[map.key]; key.kind == Kind::Enum) {
      appendJsonString(out_, caseOf(key, entry.key).wireName);
    } else if (key.kind < Kind::String) {
      between('"', '"', [&] { write(map.key, entry.key); });
    } else {
      write(map.key, entry.key);
    }
    out_ += ':';
    write(map.element, entry.value);
  }

  void writePair(const Type& map, const Value::Entries::Entry& entry) {
    out_ += '[';
    write(map.key, entry.key);
    out_ += ',';
    write(map.element, entry.value);
    out_ += ']';
  }

  Appender out_;
  const Program& program_;
  JsonStyle style_;
  std::size_t mostBytes_;
};

}  // namespace

bool servesAsJsonName(const Type& key) { return !key.optional && key.kind < Kind::Record && key.kind != Kind::Json; }

void appendJson(std::string& out, const Program& program, TypeId type, const Value& value, JsonStyle style) {
  JsonValueWriter{out, program, style}.write(type, value);
}

void appendJsonString(std::string& out, std::string_view text) {
  Appender appender{out};
  appendJsonString(appender, text);
}

void appendJsonString(Appender& out, std::string_view text) {
  out += '"';
  while (!text.empty()) {
    const std::size_t plain = plainJsonPrefix(text);
    out += text.substr(0, plain);
    text.remove_prefix(plain);
    if (!text.empty()) text.remove_prefix(appendSpecialCharacter(out, text));
  }
  out += '"';
}

}  // namespace skald
