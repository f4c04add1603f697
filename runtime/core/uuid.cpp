#include "runtime/core/uuid.hpp"

#include <array>

#include "runtime/core/mix.hpp"
#include "runtime/core/scanner.hpp"

namespace skald {
namespace {

constexpr std::string_view uuidLayout = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
constexpr std::size_t uuidDigits = 32;

std::optional<unsigned> hexValue(char digit) {
  if (isAsciiDigit(digit)) return static_cast<unsigned>(digit - '0');
  const char letter = asciiLower(digit);
  if (letter >= 'a' && letter <= 'f') return static_cast<unsigned>(letter - 'a' + 10);
  return std::nullopt;
}

}  // namespace

std::optional<Uuid> Uuid::parse(std::string_view text) {
  if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
  const bool hyphenated = text.size() == uuidLayout.size();
  if (!hyphenated && text.size() != uuidDigits) return std::nullopt;
  Uuid uuid{0, 0};
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (hyphenated && uuidLayout[index] == '-') {
      if (text[index] != '-') return std::nullopt;
      continue;
    }
    const auto digit = hexValue(text[index]);
    if (!digit) return std::nullopt;
    uuid = {uuid.high << 4U | uuid.low >> 60U, uuid.low << 4U | *digit};
  }
  return uuid;
}

Uuid Uuid::derive(std::uint64_t seed, std::uint64_t sequence) {
  // The halves are mixed apart: two pairs of arguments that collide in one still differ in the other.
  const std::uint64_t high = mix(seed, sequence);
  const std::uint64_t low = mix(mix(~seed, 0), sequence);
  return {(high & ~std::uint64_t{0xf000}) | 0x4000U, low >> 2U | std::uint64_t{1} << 63U};
}

void Uuid::appendTo(std::string& out) const {
  std::array<char, uuidLayout.size()> text{};
  Uuid rest = *this;
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (uuidLayout[index] == '-') {
      text[index] = '-';
    } else {
      text[index] = "0123456789abcdef"[rest.high >> 60U];
      rest = {rest.high << 4U | rest.low >> 60U, rest.low << 4U};
    }
  }
  out.append(text.data(), text.size());
}

std::string Uuid::text() const {
  std::string out;
  appendTo(out);
  return out;
}

}  // namespace skald
