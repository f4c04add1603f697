#include "runtime/config/token.hpp"

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <algorithm>

#include "runtime/core/require.hpp"
#include "runtime/core/unicode.hpp"

namespace skald {

TokenDigest TokenDigest::of(std::string_view token) {
  TokenDigest digest;
  require(SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.bytes_.data()) != nullptr,
          "OpenSSL has SHA-256");
  return digest;
}

std::optional<TokenDigest> TokenDigest::parse(const std::string& hex) {
  TokenDigest digest;
  std::size_t size = 0;
  const bool isHex = OPENSSL_hexstr2buf_ex(digest.bytes_.data(), digest.bytes_.size(), &size, hex.c_str(), '\0') == 1;
  return isHex && size == digest.bytes_.size() ? std::optional{digest} : std::nullopt;
}

std::string TokenDigest::hex() const { return fmt::format("{:02x}", fmt::join(bytes_, "")); }

bool TokenDigest::operator==(const TokenDigest& other) const {
  return CRYPTO_memcmp(bytes_.data(), other.bytes_.data(), bytes_.size()) == 0;
}

Secret newToken() {
  std::array<unsigned char, 32> bits{};
  require(RAND_bytes(bits.data(), bits.size()) == 1, "the system gives random bytes");
  return Secret{fmt::format("skald_{:02x}", fmt::join(bits, ""))};
}

bool isTokenText(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char byte) { return byte > ' ' && byte <= '~'; });
}

std::optional<std::string_view> flawInTokenName(std::string_view name) {
  constexpr std::size_t mostBytes = 100;
  const auto isControl = [](unsigned char byte) { return byte < ' ' || byte == '\x7f'; };
  if (name.empty() || name.size() > mostBytes || !isUtf8(name) || std::ranges::any_of(name, isControl)) {
    return "needs a name of 1 to 100 bytes, on one line";
  }
  if (name == "system" || name == "anonymous") return "has a name that the audit trail uses for others";
  return std::nullopt;
}

}  // namespace skald
