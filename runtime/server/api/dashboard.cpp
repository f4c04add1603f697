#include "runtime/server/api/dashboard.hpp"

#include <fmt/core.h>

#include "runtime/server/api/answers.hpp"
#include "runtime/server/dashboard/page.hpp"

namespace skald::server {

void getDashboard(const Routed& routed) {
  routed.exchange.respond({.body = std::string{dashboardPage()},
                           .contentType = "text/html; charset=utf-8",
                           .headers = fmt::format("Content-Security-Policy: {}\r\nX-Content-Type-Options: nosniff\r\n"
                                                  "Referrer-Policy: no-referrer\r\nCache-Control: no-cache\r\n",
                                                  dashboardPolicy())});
}

void getCaller(const Routed& routed) {
  const Caller& caller = routed.caller;
  routed.exchange.respond(jsonResponse([&](JsonWriter& json) {
    json.object([&] {
      json.field("actor", caller.actor);
      json.name("roles").array([&] {
        for (const Role role : {Role::Read, Role::Inspect, Role::Send, Role::Work, Role::Operate}) {
          if (caller.has(role)) json.value(nameOf(role));
        }
      });
    });
  }));
}

}  // namespace skald::server
