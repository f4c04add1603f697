#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/amqp/broker.hpp"

namespace skald::server {

/// Who Skald is on a bus.
struct Station {
  std::string inbox;
  std::string addressPrefix;  // `rabbitmq://host/`
  std::string machine;
  std::string hostId;
  std::int64_t processId = 0;
  std::string system;
  std::string version;

  [[nodiscard]] static Station ofThisProcess(const Broker& broker, std::string inbox);
  [[nodiscard]] std::string addressOf(std::string_view name) const { return addressPrefix + std::string{name}; }
  [[nodiscard]] std::string appId() const;
};

}  // namespace skald::server
