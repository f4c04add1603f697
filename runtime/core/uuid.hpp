#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace skald {

struct Uuid {
  static constexpr std::size_t textBytes = 36;

  std::uint64_t high;
  std::uint64_t low;

  /// Any letter case, with or without hyphens or braces.
  [[nodiscard]] static std::optional<Uuid> parse(std::string_view text);
  /// A version 4 UUID that depends only on its arguments.
  [[nodiscard]] static Uuid derive(std::uint64_t seed, std::uint64_t sequence);
  /// Lower case, with hyphens.
  [[nodiscard]] std::string text() const;
  /// Writes `textBytes` of that, and gives their end.
  char* writeAt(char* start) const;

  auto operator<=>(const Uuid&) const = default;
};

}  // namespace skald
