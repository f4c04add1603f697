#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/config/secret.hpp"

namespace skald {

/// The SHA-256 of a token, which is all that a server keeps of it. Tokens are random, so a fast hash is enough.
class TokenDigest {
 public:
  [[nodiscard]] static TokenDigest of(std::string_view token);
  [[nodiscard]] static std::optional<TokenDigest> parse(const std::string& hex);

  [[nodiscard]] std::string hex() const;
  /// Takes the same time wherever they differ.
  [[nodiscard]] bool operator==(const TokenDigest& other) const;

 private:
  std::array<unsigned char, 32> bytes_{};
};

struct TokenConfig {
  std::string name;   // the actor
  std::string place;  // FILE:LINE
  std::vector<TokenDigest> digests;
  bool sends = false;
  bool works = false;
  bool reads = false;
  bool inspects = false;
  bool operates = false;
  std::optional<std::vector<std::string>> services;  // of a worker; nothing for all
};

/// 256 random bits.
[[nodiscard]] Secret newToken();
/// Whether it can stand in an `Authorization` header.
[[nodiscard]] bool isTokenText(std::string_view text);
/// In words that go on from the name.
[[nodiscard]] std::optional<std::string_view> flawInTokenName(std::string_view name);

}  // namespace skald
