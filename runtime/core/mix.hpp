#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace skald {

/// Well-scattered bits that depend only on the arguments: the source of all ids and jitter.
constexpr std::uint64_t mix(std::uint64_t seed, std::uint64_t sequence) {
  std::uint64_t bits = seed + (sequence + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

/// Stored, so it must never change.
inline std::uint64_t digestText(std::uint64_t digest, std::string_view text) {
  digest = mix(digest, text.size());
  for (; text.size() >= sizeof digest; text.remove_prefix(sizeof digest)) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data(), sizeof word);
    digest = mix(digest, word);
  }
  if (text.empty()) return digest;
  std::uint64_t rest = 0;
  for (std::size_t left = text.size(); left > 0; --left) rest = rest << 8U | static_cast<unsigned char>(text[left - 1]);
  return mix(digest, rest);
}

}  // namespace skald
