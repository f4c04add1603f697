#pragma once

#include <functional>
#include <memory>

#include "runtime/config/config.hpp"
#include "runtime/host/engine_host.hpp"

namespace skald::server {

/// Joins an engine to the broker of a configuration, if it has one. The context must not run once this is destroyed.
class RabbitMq {
 public:
  RabbitMq(boost::asio::io_context& context, EngineHost& host);
  ~RabbitMq();

  /// Once the engine has started. It does not wait for the broker. The problem is
  /// `invalid_config`, and then nothing has been sent.
  [[nodiscard]] Result<> start(const Config& config);
  /// Takes and publishes no more. Call it before the engine drains.
  void stop();
  /// Calls back once all that is under way has been settled, or the broker is out of reach.
  void whenIdle(std::function<void()> done);

 private:
  class Parts;

  boost::asio::io_context& context_;
  EngineHost& host_;
  std::unique_ptr<Parts> parts_;
};

}  // namespace skald::server
