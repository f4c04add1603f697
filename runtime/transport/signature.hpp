#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/config/secret.hpp"

namespace skald {

/// The `webhook-signature` header of Standard Webhooks: an HMAC-SHA256 of `id.timestamp.body` for each key.
[[nodiscard]] std::string signWebhook(const std::vector<Secret>& keys, std::string_view id, std::string_view timestamp,
                                      std::string_view body);

}  // namespace skald
