#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "compiler/choreography/broker_topology.hpp"
#include "runtime/choreography/declaration.hpp"

namespace skald::compiler {

/// A `*` in a queue's name stands for any text.
struct RoutingNames {
  std::string space;                                        ///< The namespace of messages with no `@name`; else any.
  std::vector<std::pair<std::string, std::string>> queues;  ///< A service and a queue of it.
  std::vector<std::string> ignored;                         ///< Queues that may take anything.
  std::vector<std::string> exchanges;                       ///< Those that take every type, with it as the routing key.
};

struct Subscription {
  enum class Verdict : std::uint8_t { Routed, Missing, OptionalMissing, Undeclared };

  Verdict verdict = Verdict::Routed;
  std::string message;
  std::string service;            ///< Empty for a queue that is no service's.
  std::vector<std::string> path;  ///< Exchanges, then the queue. Empty if it is missing.
  std::string text;
};

/// Where each message of `checked` goes, against where it is declared to go. A subscription that one of `all` declares
/// is not undeclared.
[[nodiscard]] std::vector<Subscription> compareRouting(const choreography::Declaration& checked,
                                                       const choreography::Declarations& all,
                                                       const BrokerTopology& topology, const RoutingNames& names);

}  // namespace skald::compiler
