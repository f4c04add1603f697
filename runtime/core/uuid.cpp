#include "runtime/core/uuid.hpp"

#include <algorithm>
#include <array>

#include "runtime/core/hex.hpp"
#include "runtime/core/mix.hpp"

namespace skald {
namespace {

constexpr std::size_t uuidDigits = 32;
constexpr std::array<std::size_t, 4> uuidHyphens{8, 13, 18, 23};

/// Where each run of four digits stands.
using Quartets = std::array<std::size_t, 8>;
constexpr Quartets hyphenatedQuartets{0, 4, 9, 14, 19, 24, 28, 32};
constexpr Quartets bareQuartets{0, 4, 8, 12, 16, 20, 24, 28};

std::optional<Uuid> readQuartets(std::string_view text, const Quartets& places) {
  std::array<std::uint64_t, 4> parts{};
  for (std::size_t part = 0; part < parts.size(); ++part) {
    std::uint32_t first = 0;
    std::uint32_t second = 0;
    std::memcpy(&first, &text[places[2 * part]], sizeof first);
    std::memcpy(&second, &text[places[2 * part + 1]], sizeof second);
    const auto number = hex::numberIn(std::uint64_t{second} << 32U | first);
    if (!number) return std::nullopt;
    parts[part] = *number;
  }
  return Uuid{parts[0] << 32U | parts[1], parts[2] << 32U | parts[3]};
}

}  // namespace

std::optional<Uuid> Uuid::parse(std::string_view text) {
  if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
  if (text.size() == uuidDigits) return readQuartets(text, bareQuartets);
  const bool hyphenated =
      text.size() == textBytes && std::ranges::all_of(uuidHyphens, [&](std::size_t at) { return text[at] == '-'; });
  return hyphenated ? readQuartets(text, hyphenatedQuartets) : std::nullopt;
}

Uuid Uuid::derive(std::uint64_t seed, std::uint64_t sequence) {
  // The halves are mixed apart: two pairs of arguments that collide in one still differ in the other.
  const std::uint64_t high = mix(seed, sequence);
  const std::uint64_t low = mix(mix(~seed, 0), sequence);
  return {(high & ~std::uint64_t{0xf000}) | 0x4000U, low >> 2U | std::uint64_t{1} << 63U};
}

char* Uuid::writeAt(char* start) const {
  std::array<char, uuidDigits> digits{};
  hex::write(digits.data(), high);
  hex::write(digits.data() + uuidDigits / 2, low);
  for (std::size_t quartet = 0; quartet < bareQuartets.size(); ++quartet) {
    std::memcpy(start + hyphenatedQuartets[quartet], digits.data() + bareQuartets[quartet], 4);
  }
  for (const std::size_t at : uuidHyphens) start[at] = '-';
  return start + textBytes;
}

std::string Uuid::text() const {
  std::array<char, textBytes> text{};
  return {text.data(), writeAt(text.data())};
}

}  // namespace skald
