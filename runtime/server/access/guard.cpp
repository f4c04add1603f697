#include "runtime/server/access/guard.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "runtime/core/unicode.hpp"
#include "runtime/server/http/http_server.hpp"

namespace skald::server {

Guard::Guard(const Config& config)
    : local_{{.name = "anonymous", .operates = true}},
      stranger_{{.name = "anonymous"}},
      scheme_{config.tls ? "https://" : "http://"} {
  for (const TokenConfig& token : config.tokens) {
    for (const TokenDigest& digest : token.digests) holders_.emplace_back(digest, Caller{token});
  }
}

// Any web page can make a browser send requests here, also under a name of its own that resolves to this machine.
// It cannot add a token that it does not have, so with tokens the server may go by any name.
std::optional<Problem> Guard::screenBrowser(const Request& request) {
  if (holders_.empty() && !request.host.empty() && request.host != lastGoodHost_) {
    if (!isLoopbackHost(request.host)) {
      return Problem{"foreign_host", "the Host header must be localhost or a loopback address"};
    }
    lastGoodHost_ = request.host;
  }
  if (!request.origin.empty() && request.origin != scheme_ + request.host) {
    return Problem{"foreign_origin", "a web page of another origin may not use this server"};
  }
  return std::nullopt;
}

Result<const Caller*> Guard::identify(const Request& request) const {
  if (holders_.empty()) return &local_;
  constexpr std::string_view scheme = "Bearer ";
  const std::string_view header = request.authorization;
  if (!boost::istarts_with(header, scheme)) {
    return Problem{"unauthorized", "this server needs a token, in the header `Authorization: Bearer TOKEN`"};
  }
  const TokenDigest given = TokenDigest::of(trimSpace(header.substr(scheme.size())));
  const Caller* found = nullptr;
  for (const auto& [digest, caller] : holders_) {
    if (digest == given) found = &caller;
  }
  if (found == nullptr) return Problem{"unauthorized", "the server does not know this token"};
  return found;
}

std::optional<std::string> objectionToOtherAddresses(const Config& config) {
  if (config.tokens.empty()) {
    return "with no tokens, anyone who reached it would control every saga; use a loopback address such as "
           "127.0.0.1, or make tokens with `skald token` and pass them with --config";
  }
  if (!config.tls) {
    return "without TLS, tokens would cross the network as plain text; give [tls] a `certificate` and a `key`, or "
           "`proxy = true` if a proxy ends TLS";
  }
  return std::nullopt;
}

}  // namespace skald::server
