#pragma once

#include <map>
#include <skald/host_base.hpp>

#include "runtime/engine/service_limits.hpp"

namespace skald {

namespace embed {
class DurableGround;
}

struct HostOptions {
  std::filesystem::path data = "skald-data";
  /// A `postgresql://` URL, in place of `data`. Any number of hosts and servers may share the database.
  std::string store{};
  /// HOST:PORT on loopback, to serve the HTTP API. Port 0 takes any free one.
  std::string listen{};
  /// A TOML file with the tables `[rabbitmq]`, `[events.NAME]` and, for each service with a `queue`, `[services.NAME]`.
  std::filesystem::path rabbitmq{};
  /// Services whose commands go to a queue of the broker, or are left to workers that poll the HTTP API.
  std::vector<std::string> remoteServices{};
  /// The most calls of one service that handlers have at once.
  std::size_t concurrency = 64;
  /// The cap, the rate and the breaker of a service, whether it is served here or by workers.
  std::map<std::string, ServiceLimits> limits{};
  /// Runs handlers, coroutines and callbacks in place of the host's own threads. It must outlive the host, and has
  /// work from `start` until `stop`.
  boost::asio::io_context* context = nullptr;
};

/// A durable saga engine inside this process, on the same data as `skald run`. Any thread may use it, also a handler.
/// Destroying it stops it.
class Host final : public HostBase {
 public:
  explicit Host(const HostOptions& options = {});

  /// Where the HTTP API listens, as in `127.0.0.1:7420`. Empty before `start`, and without `listen`.
  [[nodiscard]] std::string address() const;

 private:
  Host(const HostOptions& options, const std::shared_ptr<embed::DurableGround>& ground);

  embed::DurableGround* ground_;
};

}  // namespace skald
