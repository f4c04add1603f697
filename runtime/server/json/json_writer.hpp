#pragma once

#include <charconv>
#include <concepts>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/core/appender.hpp"
#include "runtime/core/json.hpp"
#include "runtime/core/time.hpp"

namespace skald::server {

/// Appends JSON to a string, with commas where they belong. Names given to `field` and `name` need no escaping.
/// The string is ready whenever an outermost value is complete.
class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_{out} {}

  void object(const auto& writeFields) { between('{', '}', writeFields); }
  void array(const auto& writeItems) { between('[', ']', writeItems); }
  /// An array with one `write(json, item)` for each item.
  void list(const auto& items, const auto& write) {
    array([&] {
      for (const auto& item : items) write(*this, item);
    });
  }

  [[gnu::always_inline]] JsonWriter& name(std::string_view literal) {
    separate();
    ((out_ += '"') += literal) += "\":";
    return *this;
  }
  JsonWriter& anyName(std::string_view text) {
    separate();
    appendJsonString(out_, text);
    out_ += ':';
    return *this;
  }

  void value(std::string_view text) {
    item([&] { appendJsonString(out_, text); });
  }
  void value(Instant time) {
    if (time == never) return raw("null");
    between('"', '"', [&] { out_.write<instantBytes>([&](char* at) { return writeInstant(at, time); }); });
  }
  template <std::integral Integer>
  void value(Integer number) {
    constexpr std::size_t longest = 20;
    if constexpr (std::same_as<Integer, bool>) {
      raw(number ? "true" : "false");
    } else {
      item([&] { out_.write<longest>([&](char* at) { return std::to_chars(at, at + longest, number).ptr; }); });
    }
  }
  void value(const Program& program, TypeId type, const Value& content) {
    item([&] { appendJson(out_.flush(), program, type, content); });
  }
  void valueOrNull(std::string_view text) { text.empty() ? raw("null") : value(text); }
  void raw(std::string_view json) {
    item([&] { out_ += json; });
  }

  void field(std::string_view literal, const auto& content) { name(literal).value(content); }
  void fieldIfAny(std::string_view literal, std::string_view text) {
    if (!text.empty()) field(literal, text);
  }

 private:
  void separate() {
    if (std::exchange(followsValue_, false)) out_ += ',';
  }
  void item(const auto& write) {
    separate();
    write();
    followsValue_ = true;
    if (depth_ == 0) out_.flush();
  }
  void between(char open, char close, const auto& writeInside) {
    item([&] {
      out_ += open;
      ++depth_;
      writeInside();
      --depth_;
      out_ += close;
    });
  }

  std::size_t depth_ = 0;
  bool followsValue_ = false;
  Appender out_;
};

}  // namespace skald::server
