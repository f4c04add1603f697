#pragma once

#include "runtime/server/webhooks/receiver.hpp"

namespace skald::server {

/// Where an `EventCourier` takes events.
class EventSink {
 public:
  using Entry = std::pair<std::string /*the cursor after it*/, Message>;
  /// The first `count` events, at least one, have been delivered, or have all met this failure.
  using Done = std::function<void(std::size_t count, const FailedDelivery* failure)>;

  virtual ~EventSink() = default;

  [[nodiscard]] virtual std::size_t pageSize() const = 0;
  /// The events last until it calls back, which is never inside this call.
  virtual void take(std::span<const Entry> events, Done done) = 0;
};

[[nodiscard]] std::unique_ptr<EventSink> webhookSink(Receiver receiver);

}  // namespace skald::server
