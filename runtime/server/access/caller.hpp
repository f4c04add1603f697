#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace skald::server {

/// What a route needs.
enum class Role : std::uint8_t {
  Operate,  // includes all the others
  Read,
  Send,
  Work,
  SendOrWork,  // the handler checks each message
  Anyone,      // not even a token
};

/// Who makes a request: the holder of a token, or anyone on loopback when there are no tokens.
struct Caller {
  std::string actor;
  std::vector<Role> roles;
  /// Whose calls it may take, extend and answer, as `foldName` spells them. Nothing means all.
  std::optional<std::vector<std::string>> services;
};

}  // namespace skald::server
