#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/result.hpp"

namespace skald::compiler {

inline constexpr std::size_t maxDefinitionsBytes = std::size_t{128} << 20U;

/// The exchanges, queues and bindings of one RabbitMQ virtual host.
struct BrokerTopology {
  struct Binding {
    std::string destination;
    bool toQueue = false;
    std::string routingKey;
  };
  struct Exchange {
    std::string type = "fanout";
    std::string alternate;
    std::vector<Binding> bindings;
  };

  std::map<std::string, Exchange> exchanges;
  std::set<std::string> queues;
};

/// Reads what `rabbitmqctl export_definitions` or the management page writes, by virtual host. The export of a single
/// one has the empty name. The problem is `bad_definitions`.
[[nodiscard]] Result<std::map<std::string, BrokerTopology>> readDefinitions(std::string_view bytes);

}  // namespace skald::compiler
