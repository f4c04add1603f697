#pragma once

#include <string_view>
#include <vector>

#include "runtime/server/access/caller.hpp"

namespace skald::server {

struct Routed;

struct Route {
  using Handler = void (*)(const Routed&);

  /// In `path`, a `{name}` stands for any one segment.
  Route(std::string_view method, std::string_view path, Role role, Handler handler);

  [[nodiscard]] bool matches(const std::vector<std::string>& target) const;
  [[nodiscard]] std::vector<std::string> argumentsIn(const std::vector<std::string>& target) const;

  std::string_view method;
  std::string_view path;
  Role role;
  Handler handler;
  std::vector<std::string_view> segments;
};

/// The first that matches is taken. Each is also described in `openapi.json`.
[[nodiscard]] const std::vector<Route>& routeTable();

}  // namespace skald::server
