#pragma once

#include "runtime/server/rabbitmq/bus.hpp"

namespace skald::server {

/// Hands the engine what comes to Skald's queue. A message is acknowledged once its outcome is on disk, and its copies
/// for the error, skipped and audit queues are confirmed.
class Inbox {
 public:
  /// Throws `Refused`.
  Inbox(Bus& bus, LinkListener onState);

  /// Brings the subscriptions into line with the sagas that are deployed.
  void followCatalog();
  /// What comes from now on is left for the broker to deliver again.
  void stop() { stopped_ = true; }
  [[nodiscard]] bool isIdle() const { return unsettled_ == 0; }

 private:
  class Intake;

  Bus& bus_;
  std::shared_ptr<const Catalog> subscribedFor_;
  std::size_t unsettled_ = 0;
  bool stopped_ = false;
  std::unique_ptr<AmqpConsumer> consumer_;
};

}  // namespace skald::server
