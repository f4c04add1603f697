#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/result.hpp"

namespace skald::cli {

/// A JSON value that keeps its members in order and its numbers as they were written.
struct Json {
  enum class Kind : std::uint8_t { Null, Literal, String, Array, Object };

  Kind kind = Kind::Null;
  std::string name;  ///< As a member of an object.
  std::string text;  ///< A string's content, or how a number or boolean is written.
  std::vector<Json> children;

  /// The problem `invalid_json` says what is wrong, and at which column.
  [[nodiscard]] static Result<Json> parse(std::string_view source);

  /// Null if there is no such member.
  [[nodiscard]] const Json& operator[](std::string_view member) const;
  [[nodiscard]] bool isNull() const { return kind == Kind::Null; }
  /// On one line.
  [[nodiscard]] std::string dump() const;
};

/// With quotes.
[[nodiscard]] std::string jsonString(std::string_view text);

/// Checks the data of a message that the user typed, and returns it on one line. Throws `Refused`.
[[nodiscard]] std::string messageData(std::string_view typed);

}  // namespace skald::cli
