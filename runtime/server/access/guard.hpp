#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/config/config.hpp"
#include "runtime/server/access/caller.hpp"
#include "runtime/server/http/exchange.hpp"

namespace skald::server {

/// Decides from a request's headers who makes it.
class Guard {
 public:
  explicit Guard(const Config& config);

  /// Keeps out other sites' web pages. The problems are `foreign_host` and `foreign_origin`.
  [[nodiscard]] std::optional<Problem> screenBrowser(const Request& request);
  /// The problem is `unauthorized`. The caller lives as long as the guard.
  [[nodiscard]] Result<const Caller*> identify(const Request& request) const;
  /// Has no role.
  [[nodiscard]] const Caller& stranger() const { return stranger_; }

 private:
  std::vector<std::pair<TokenDigest, Caller>> holders_;
  Caller local_;
  Caller stranger_;
  std::string scheme_;
  std::string lastGoodHost_;
};

/// Why a server with this configuration must stay on loopback, if it must.
[[nodiscard]] std::optional<std::string> objectionToOtherAddresses(const Config& config);

}  // namespace skald::server
