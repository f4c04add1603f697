#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/result.hpp"

namespace skald::server {

/// A request's path and query, decoded.
struct Target {
  std::vector<std::string> segments;
  std::map<std::string, std::string, std::less<>> query;  // without the parameters that are empty

  /// The problem is `invalid_target`.
  [[nodiscard]] static Result<Target> parse(std::string_view text);
  /// Empty if it is absent.
  [[nodiscard]] std::string parameter(std::string_view name) const;
};

/// Any text as one segment of a path.
[[nodiscard]] std::string escapeSegment(std::string_view text);

}  // namespace skald::server
