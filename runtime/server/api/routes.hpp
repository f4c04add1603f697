#pragma once

#include <string>
#include <vector>

#include "runtime/host/engine_host.hpp"
#include "runtime/server/access/caller.hpp"
#include "runtime/server/http/exchange.hpp"
#include "runtime/server/http/target.hpp"

namespace skald::server {

class EventStreams;
class RecentActivity;
class Observatory;

/// A request that has found its route. Only the host, the exchange and the caller outlive the handler's call.
struct Routed {
  EngineHost& host;
  EventStreams& streams;
  const RecentActivity& activity;
  Request& request;
  const Target& target;
  std::vector<std::string> arguments;  // the segments that stand for a `{name}`
  Exchange& exchange;
  const Caller& caller;                // has the role that the route needs
  Observatory* observatory = nullptr;  // an embedded host has none

  /// From `limit` and `after`. Refuses parameters other than those and `others`.
  [[nodiscard]] PageRequest page(const std::vector<std::string_view>& others = {}) const;
  /// For a list that also takes `order`.
  [[nodiscard]] PageRequest orderedPage(std::vector<std::string_view> others) const;
  void allowParameters(const std::vector<std::string_view>& names) const;
};

[[nodiscard]] std::uint32_t versionNumbered(std::string_view text);
/// The revision that `If-Match` names, if any.
[[nodiscard]] std::optional<std::uint64_t> expectedRevision(const Request& request);

// Each answers its exchange, now or later, or else throws `Refused` before it has begun anything.

void postMessages(const Routed& routed);
void postWork(const Routed& routed);

void listInstances(const Routed& routed);
void listManualWork(const Routed& routed);
void getInstance(const Routed& routed);
void getHistory(const Routed& routed);
void postRepair(const Routed& routed);
void postRepairs(const Routed& routed);

void getEvents(const Routed& routed);

void listDeadLetters(const Routed& routed);
void getDeadLetter(const Routed& routed);
void replayDeadLetter(const Routed& routed);
void discardDeadLetter(const Routed& routed);
void listDeadLetterGroups(const Routed& routed);
void replayDeadLetters(const Routed& routed);
void discardDeadLetters(const Routed& routed);

void getAuditTrail(const Routed& routed);
void postScrub(const Routed& routed);
void postBackup(const Routed& routed);
void getBackup(const Routed& routed);
void deleteBackup(const Routed& routed);

void listDefinitions(const Routed& routed);
void getHealth(const Routed& routed);
void getMetrics(const Routed& routed);
void getOpenApi(const Routed& routed);

}  // namespace skald::server
