#include "runtime/transport/signature.hpp"

#include <fmt/core.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include "runtime/core/require.hpp"
#include "runtime/transport/base64.hpp"

namespace skald {

std::string signWebhook(const std::vector<Secret>& keys, std::string_view id, std::string_view timestamp,
                        std::string_view body) {
  const std::string content = fmt::format("{}.{}.{}", id, timestamp, body);
  std::string header;
  for (const Secret& key : keys) {
    std::string digest(SHA256_DIGEST_LENGTH, '\0');
    const unsigned char* made = HMAC(EVP_sha256(), key.reveal().data(), static_cast<int>(key.reveal().size()),
                                     reinterpret_cast<const unsigned char*>(content.data()), content.size(),
                                     reinterpret_cast<unsigned char*>(digest.data()), nullptr);
    require(made != nullptr, "OpenSSL has HMAC-SHA256");
    header.append(header.empty() ? "v1," : " v1,").append(encodeBase64(digest));
  }
  return header;
}

}  // namespace skald
