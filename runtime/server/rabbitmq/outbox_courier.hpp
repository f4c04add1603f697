#pragma once

#include <set>

#include "runtime/server/rabbitmq/bus.hpp"

namespace skald::server {

/// A worker inside the server that publishes one queue of the outbox. It takes work only while the broker can be
/// reached, and gives back what was not confirmed, so an outage spends no attempts.
class OutboxCourier {
 public:
  /// With a `lease` of zero, the work has none.
  OutboxCourier(Bus& bus, std::string queue, Duration lease) : bus_{bus}, queue_{std::move(queue)}, lease_{lease} {}
  virtual ~OutboxCourier() = default;

  /// Call it when the publishing connection has changed its state.
  void proceed();
  void stop() { stopped_ = true; }
  [[nodiscard]] bool isIdle() const { return held_.empty(); }

 protected:
  /// It must end in one of the three below.
  virtual void deliver(const Work& work) = 0;
  void finish(const Work& work);
  void giveBack(const Work& work);
  /// From then on it takes one at a time, until one is finished.
  void giveBackAndRest(const Work& work, std::string_view why);
  [[nodiscard]] bool holdsOnlyOne() const { return held_.size() == 1; }

  Bus& bus_;

 private:
  void take(const std::vector<Work>& taken);
  void keepLeases();

  std::string queue_;
  Duration lease_;
  std::multiset<MessagePointer> held_;
  std::optional<Engine::Poll> poll_;
  std::string trouble_;  // empty unless it is probing
  bool resting_ = false;
  bool keepingLeases_ = false;
  bool stopped_ = false;
};

[[nodiscard]] std::unique_ptr<OutboxCourier> commandCourier(Bus& bus, const std::string& service, std::uint16_t onLane);
[[nodiscard]] std::unique_ptr<OutboxCourier> replyCourier(Bus& bus);

}  // namespace skald::server
