#pragma once

#include <string>

#include "runtime/host/engine_host.hpp"
#include "runtime/server/access/caller.hpp"
#include "runtime/server/api/event_streams.hpp"
#include "runtime/server/http/exchange.hpp"

namespace skald::server {

/// The HTTP API: guards each request and hands it to its route.
class Api final : public Application {
 public:
  explicit Api(EngineHost& host) : host_{host}, streams_{host} {}

  [[nodiscard]] std::optional<Problem> screen(const Request& request) override;
  void handle(Request& request, Exchange& exchange) override;
  [[nodiscard]] Response refusal(const Request& request, const Problem& problem) override;

 private:
  void dispatch(Request& request, Exchange& exchange);

  EngineHost& host_;
  EventStreams streams_;
  const Caller anonymous_{"anonymous", {Role::Operate}};
  std::string lastGoodHost_;
};

}  // namespace skald::server
