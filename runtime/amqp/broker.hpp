#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "runtime/config/secret.hpp"

namespace boost::asio {
class io_context;
}

namespace skald {

enum class QueueType : std::uint8_t { Classic, Quorum };

/// Where RabbitMQ is, and how to get in.
struct Broker {
  bool secure = false;
  std::string host;  // a name or an address, without brackets
  std::uint16_t port = 0;
  std::string authority;  // the host and port as they were written, which may be logged
  std::string virtualHost = "/";
  std::string user = "guest";
  Secret password{"guest"};

  std::filesystem::path caFile;       // trusted in place of the system's authorities
  std::filesystem::path certificate;  // with `key`, for a broker that asks for one
  std::filesystem::path key;
  std::chrono::seconds heartbeat{30};
  QueueType queueType = QueueType::Classic;  // of the queues that Skald creates
};

enum class LinkState : std::uint8_t { Down, Blocked, Up };

/// Is told each change of a connection's state, with its cause. A link is down at first. `Up` with a `detail` is
/// trouble that did not end the connection.
using LinkListener = std::function<void(LinkState, const std::string& detail)>;

}  // namespace skald
