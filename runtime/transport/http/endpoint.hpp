#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/config/secret.hpp"
#include "runtime/core/result.hpp"
#include "runtime/core/time.hpp"

namespace skald {

/// Where requests go, and how.
struct HttpEndpoint {
  bool secure = false;
  std::string host;  // a name or an address, without brackets
  std::uint16_t port = 0;
  std::string authority;  // for the `Host` header; the only part that may be logged
  Secret target;          // the path and the query, which often hold a token

  std::filesystem::path caFile;                         // trusted in place of the system's authorities
  std::vector<std::pair<std::string, Secret>> headers;  // sent with every request
  Duration timeout = std::chrono::seconds{30};          // for a whole exchange, from connecting to the last byte
};

/// The problem's message goes on from the setting's name, and does not quote the URL.
[[nodiscard]] Result<HttpEndpoint> parseEndpoint(std::string_view url);
/// Why a header cannot be sent, in words that go on from its name.
[[nodiscard]] std::optional<std::string_view> flawInHeader(std::string_view name, std::string_view value);

}  // namespace skald
