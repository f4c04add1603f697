#pragma once

#include <cstdint>
#include <cstring>
#include <optional>

// Every message has several ids, so their digits are converted eight at a time, one in each byte of a word.

namespace skald::hex {

inline constexpr std::uint64_t eachByte = 0x0101010101010101U;

/// In lower case, with the first digit in the lowest byte.
constexpr std::uint64_t digitsOf(std::uint32_t number) {
  std::uint64_t spread = number;
  spread = (spread | spread << 16U) & 0x0000ffff0000ffffU;
  spread = (spread | spread << 8U) & 0x00ff00ff00ff00ffU;
  spread = __builtin_bswap64((spread | spread << 4U) & eachByte * 15);
  const std::uint64_t isLetter = (spread + eachByte * 6) >> 4U & eachByte;
  return spread + eachByte * '0' + isLetter * ('a' - '0' - 10);
}

/// The reverse, from either case. Nothing if a byte is no digit.
constexpr std::optional<std::uint32_t> numberIn(std::uint64_t digits) {
  const std::uint64_t isLetter = digits >> 6U & eachByte;
  std::uint64_t packed = __builtin_bswap64((digits & eachByte * 15) + isLetter * 9);
  packed = (packed | packed >> 4U) & 0x00ff00ff00ff00ffU;
  packed = (packed | packed >> 8U) & 0x0000ffff0000ffffU;
  const auto number = static_cast<std::uint32_t>(packed | packed >> 16U);
  return digitsOf(number) == (digits | isLetter << 5U) ? std::optional{number} : std::nullopt;
}

/// Writes 16 digits.
inline void write(char* at, std::uint64_t number) {
  const std::uint64_t first = digitsOf(static_cast<std::uint32_t>(number >> 32U));
  const std::uint64_t second = digitsOf(static_cast<std::uint32_t>(number));
  std::memcpy(at, &first, sizeof first);
  std::memcpy(at + sizeof first, &second, sizeof second);
}

}  // namespace skald::hex
