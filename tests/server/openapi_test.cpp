#include "runtime/server/api/openapi.hpp"

#include <array>
#include <set>

#include "runtime/core/unicode.hpp"
#include "runtime/server/api/route_table.hpp"
#include "tests/server/test_server.hpp"

namespace skald::testing {

TEST_CASE("openapi.json has each route with its role, and no other") {
  const std::array<std::string, 8> roles{"operate",      "read",   "send",    "work",
                                         "send or work", "anyone", "inspect", "any token"};
  std::set<std::string> undescribed;
  for (const server::Route& route : server::routeTable()) {
    undescribed.insert(lowerCase(route.method) + ' ' + std::string{route.path} + ' ' +
                       roles.at(static_cast<std::size_t>(route.role)));
  }
  const Json document = Json::parse(server::openApiDocument());
  for (const auto& path : document.at("paths").items()) {
    for (const auto& operation : path.value().items()) {
      const std::string route = operation.key() + ' ' + path.key() + ' ' + operation.value().value("x-role", "");
      CHECK_MESSAGE(undescribed.erase(route) == 1, "the server lacks ", route);
    }
  }
  for (const std::string& route : undescribed) FAIL_CHECK("runtime/server/api/openapi.json lacks ", route);
}

}  // namespace skald::testing
