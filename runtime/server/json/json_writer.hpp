#pragma once

#include <concepts>
#include <string>
#include <string_view>

#include "runtime/core/json.hpp"
#include "runtime/core/time.hpp"

namespace skald::server {

/// Appends JSON to a string, with commas where they belong. Names given to `field` and `name` need no escaping.
class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_{out}, start_{out.size()} {}

  void object(const auto& writeFields) {
    next() += '{';
    writeFields();
    out_ += '}';
  }
  void array(const auto& writeItems) {
    next() += '[';
    writeItems();
    out_ += ']';
  }
  /// An array with one `write(json, item)` for each item.
  void list(const auto& items, const auto& write) {
    array([&] {
      for (const auto& item : items) write(*this, item);
    });
  }

  JsonWriter& name(std::string_view literal) {
    (((next() += '"') += literal) += '"') += ':';
    return *this;
  }
  JsonWriter& anyName(std::string_view text) {
    value(text);
    out_ += ':';
    return *this;
  }

  void value(std::string_view text) { appendJsonString(next(), text); }
  void value(Instant time) {
    if (time == never) return raw("null");
    appendInstant(next() += '"', time);
    out_ += '"';
  }
  template <std::integral Integer>
  void value(Integer number) {
    if constexpr (std::same_as<Integer, bool>) {
      raw(number ? "true" : "false");
    } else {
      raw(std::to_string(number));
    }
  }
  void valueOrNull(std::string_view text) { text.empty() ? raw("null") : value(text); }
  void raw(std::string_view json) { next() += json; }

  void field(std::string_view literal, const auto& content) { name(literal).value(content); }
  void fieldIfAny(std::string_view literal, std::string_view text) {
    if (!text.empty()) field(literal, text);
  }

  /// The string, ready for one value to be appended.
  std::string& next() {
    if (out_.size() > start_ && out_.back() != '{' && out_.back() != '[' && out_.back() != ':') out_ += ',';
    return out_;
  }

 private:
  std::string& out_;
  std::size_t start_;
};

}  // namespace skald::server
