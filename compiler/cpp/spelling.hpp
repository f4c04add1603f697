#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "runtime/core/value.hpp"

// Users' names and text, made safe for C++.

namespace skald::compiler::cpp {

/// The name itself where that is safe. A keyword, or what a macro may be called, gets a last `_`.
[[nodiscard]] std::string identifier(std::string_view name);
/// For a file called `name`. It also avoids the C library's functions.
[[nodiscard]] std::string namespaceFor(std::string_view name);
/// Whether it is in capitals, as macros are.
[[nodiscard]] bool looksLikeMacro(std::string_view name);

/// With quotes, in ASCII.
[[nodiscard]] std::string stringLiteral(std::string_view bytes);
[[nodiscard]] std::string intLiteral(std::int64_t value);
[[nodiscard]] std::string decimalLiteral(const Decimal& value);
/// One line that can follow `//`.
[[nodiscard]] std::string commentText(std::string_view text);

/// The identifiers of one C++ scope.
class Names {
 public:
  explicit Names(const Names* outer = nullptr) : outer_{outer} {}

  /// An identifier for the name that neither this scope nor an outer one has yet.
  std::string claim(std::string_view name);

 private:
  [[nodiscard]] bool has(const std::string& name) const;

  const Names* outer_;
  std::map<std::string, std::size_t> repeats_;
};

}  // namespace skald::compiler::cpp
