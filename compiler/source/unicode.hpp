#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace skald::compiler {

struct DecodedText {
  std::string text;  ///< Valid UTF-8 with no byte order mark. After a problem, only what comes before it.
  std::optional<std::string> problem;
};

/// Takes UTF-8, or UTF-16 in either byte order, with or without a byte order mark.
[[nodiscard]] DecodedText decodeText(std::string_view bytes);

/// Removes the first code point from `text`. A bad byte gives a negative number.
std::int32_t takeCodePoint(std::string_view& text);

/// Nothing for a surrogate or a number outside Unicode.
[[nodiscard]] std::optional<std::string> encodeUtf8(std::int32_t codePoint);

/// In normal form C, so that a name is the same however an editor stores its accents.
[[nodiscard]] std::string composed(std::string_view utf8);

/// Unchanged if its script has no letter case.
[[nodiscard]] std::string withInitial(std::string_view name, bool upperCase);

/// Safe for a terminal: a tab becomes four spaces, and controls, direction marks and bad bytes become U+FFFD.
[[nodiscard]] std::string printable(std::string_view text);

/// The columns that printable text takes in a terminal.
[[nodiscard]] std::size_t displayWidth(std::string_view text);

}  // namespace skald::compiler
