#pragma once

#include <boost/asio/steady_timer.hpp>
#include <functional>
#include <list>

#include "runtime/server/webhooks/event_courier.hpp"
#include "runtime/server/webhooks/service_courier.hpp"

namespace skald::server {

/// Puts the services and subscribers of a configuration to work. The context must not run once this is destroyed.
class Webhooks {
 public:
  Webhooks(boost::asio::io_context& context, EngineHost& host) : context_{context}, host_{host}, timer_{context} {}

  /// As soon as the engine has started. The problem is `invalid_config`, and then nothing has been sent.
  [[nodiscard]] Result<> start(const Config& config);
  /// Begins no more deliveries. Call it before the engine drains.
  void stop();
  /// Calls back once the engine has been given the outcome of every request.
  void whenIdle(std::function<void()> done);

 private:
  void addServices(const std::vector<ServiceConfig>& services);
  void addSubscriber(SubscriberConfig subscriber);
  void warnIfUnsigned(const WebhookConfig& webhook, std::string_view place);

  boost::asio::io_context& context_;
  EngineHost& host_;
  boost::asio::steady_timer timer_;
  std::list<ServiceCourier> services_;
  std::list<EventCourier> subscribers_;
};

}  // namespace skald::server
