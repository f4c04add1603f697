#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace skald {

constexpr bool isAsciiDigit(char character) { return character >= '0' && character <= '9'; }
constexpr char asciiLower(char character) {
  return character >= 'A' && character <= 'Z' ? static_cast<char>(character - 'A' + 'a') : character;
}

/// Takes the parts of a number, a time or a duration from the front of a text.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_{text} {}

  [[nodiscard]] bool atEnd() const { return rest_.empty(); }

  /// Takes `lower` in any letter case, if it comes next.
  bool take(std::string_view lower) {
    if (rest_.size() < lower.size()) return false;
    for (std::size_t index = 0; index < lower.size(); ++index) {
      if (asciiLower(rest_[index]) != lower[index]) return false;
    }
    rest_.remove_prefix(lower.size());
    return true;
  }
  /// Takes a sign if there is one, and tells whether it was a minus.
  bool takeMinus() { return !take("+") && take("-"); }

  std::string_view takeDigits(std::size_t most = SIZE_MAX) {
    std::size_t count = 0;
    while (count < most && count < rest_.size() && isAsciiDigit(rest_[count])) ++count;
    const std::string_view digits = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return digits;
  }
  /// A number of `fewest` to `most` digits; `most` is 18 or less.
  std::optional<std::int64_t> takeNumber(std::size_t fewest, std::size_t most) {
    const std::string_view digits = takeDigits(most);
    if (digits.size() < fewest) return std::nullopt;
    std::int64_t number = 0;
    for (const char digit : digits) number = number * 10 + (digit - '0');
    return number;
  }

 private:
  std::string_view rest_;
};

}  // namespace skald
