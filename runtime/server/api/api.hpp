#pragma once

#include <vector>

#include "runtime/host/engine_host.hpp"
#include "runtime/server/access/guard.hpp"
#include "runtime/server/api/event_streams.hpp"
#include "runtime/server/http/exchange.hpp"
#include "runtime/server/http/target.hpp"
#include "runtime/server/telemetry/recent_activity.hpp"

namespace skald::server {

class Observatory;

/// The HTTP API: guards each request and hands it to its route.
class Api final : public Application {
 public:
  Api(boost::asio::io_context& context, EngineHost& host, const Config& config = {});

  void answerChoreographiesFrom(Observatory& observatory) { observatory_ = &observatory; }

  [[nodiscard]] std::optional<Problem> screen(Request& request) override;
  void skim(Request& request) override;
  void handle(Request& request, Exchange& exchange) override;
  [[nodiscard]] Response refusal(const Request& request, const Problem& problem) override;
  void answered(const Request& request, unsigned status) override;

 private:
  [[nodiscard]] std::optional<Problem> admit(Request& request);
  void dispatch(Request& request, Exchange& exchange);

  EngineHost& host_;
  EventStreams streams_;
  RecentActivity activity_;
  Guard guard_;
  std::string lastTargetText_;  // under load, nearly every request repeats it
  Target lastTarget_;
  Observatory* observatory_ = nullptr;
  std::vector<Counters::OfRoute*> routeCounters_;  // in the order of the table, then for requests that found no route
};

}  // namespace skald::server
