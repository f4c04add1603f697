#include "runtime/core/uuid.hpp"

#include <algorithm>
#include <array>

#include "runtime/core/mix.hpp"
#include "runtime/core/scanner.hpp"

namespace skald {
namespace {

constexpr std::size_t uuidDigits = 32;
constexpr std::array<std::size_t, 4> uuidHyphens{8, 13, 18, 23};
constexpr std::size_t uuidLength = uuidDigits + uuidHyphens.size();
/// Where each pair of digits stands in the hyphenated form.
constexpr std::array<std::uint8_t, 16> uuidPairs{0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34};
constexpr std::string_view uuidAlphabet = "0123456789abcdef";
constexpr std::uint8_t notHex = 16;

constexpr auto hexValues = [] {
  std::array<std::uint8_t, 256> values{};
  for (std::size_t byte = 0; byte < values.size(); ++byte) {
    values[byte] = static_cast<std::uint8_t>(
        std::min<std::size_t>(uuidAlphabet.find(asciiLower(static_cast<char>(byte))), notHex));
  }
  return values;
}();

}  // namespace

std::optional<Uuid> Uuid::parse(std::string_view text) {
  if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
  const bool hyphenated =
      text.size() == uuidLength && std::ranges::all_of(uuidHyphens, [&](std::size_t at) { return text[at] == '-'; });
  if (!hyphenated && text.size() != uuidDigits) return std::nullopt;
  unsigned seen = 0;
  const auto wordFrom = [&](std::size_t firstPair) {
    std::uint64_t word = 0;
    for (std::size_t pair = firstPair; pair < firstPair + sizeof word; ++pair) {
      const std::size_t at = hyphenated ? uuidPairs[pair] : 2 * pair;
      const unsigned upper = hexValues[static_cast<unsigned char>(text[at])];
      const unsigned lower = hexValues[static_cast<unsigned char>(text[at + 1])];
      seen |= upper | lower;
      word = word << 8U | upper << 4U | lower;
    }
    return word;
  };
  const Uuid uuid{wordFrom(0), wordFrom(sizeof(std::uint64_t))};
  return seen < notHex ? std::optional{uuid} : std::nullopt;
}

Uuid Uuid::derive(std::uint64_t seed, std::uint64_t sequence) {
  // The halves are mixed apart: two pairs of arguments that collide in one still differ in the other.
  const std::uint64_t high = mix(seed, sequence);
  const std::uint64_t low = mix(mix(~seed, 0), sequence);
  return {(high & ~std::uint64_t{0xf000}) | 0x4000U, low >> 2U | std::uint64_t{1} << 63U};
}

void Uuid::appendTo(std::string& out) const {
  std::array<char, uuidLength> text{};
  text.fill('-');
  for (std::size_t pair = 0; pair < uuidPairs.size(); ++pair) {
    const std::uint64_t bits = (pair < sizeof high ? high : low) >> (56 - 8 * (pair % sizeof high));
    text[uuidPairs[pair]] = uuidAlphabet[bits >> 4U & 15U];
    text[uuidPairs[pair] + 1U] = uuidAlphabet[bits & 15U];
  }
  out.append(text.data(), text.size());
}

std::string Uuid::text() const {
  std::string out;
  appendTo(out);
  return out;
}

}  // namespace skald
