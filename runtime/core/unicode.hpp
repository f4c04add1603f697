#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Text by code points. These functions are safe on bytes that are not UTF-8.

namespace skald {

[[nodiscard]] bool isUtf8(std::string_view text);
/// The bytes in the first character, or zero if the text does not start with UTF-8.
[[nodiscard]] std::size_t firstCharacterSize(std::string_view text);
[[nodiscard]] std::size_t countCodePoints(std::string_view text);
/// All of it, if it has fewer.
[[nodiscard]] std::string_view firstCodePoints(std::string_view text, std::size_t count);

[[nodiscard]] std::string upperCase(std::string_view text);
[[nodiscard]] std::string lowerCase(std::string_view text);
/// Without the white space, of any script, at both ends.
[[nodiscard]] std::string_view trimSpace(std::string_view text);

/// The start of someone's text as it can be shown in an error: short, on one line and with no control characters.
[[nodiscard]] std::string excerptOf(std::string_view text);

}  // namespace skald
