#include "runtime/server/webhooks/event_sink.hpp"

#include "runtime/core/limits.hpp"
#include "runtime/server/api/shapes.hpp"

namespace skald::server {
namespace {

class WebhookSink final : public EventSink {
 public:
  explicit WebhookSink(Receiver receiver) : receiver_{std::move(receiver)} {}

  [[nodiscard]] std::size_t pageSize() const override { return 100; }

  void take(std::span<const Entry> events, Done done) override {
    std::vector<const Message*> batch;
    std::size_t bytes = 0;
    for (const auto& [cursor, event] : events) {
      bytes += event.weight();
      if (!batch.empty() && (receiver_.config().wire != Wire::CloudEventsBatch || bytes > limits::mebibyte)) break;
      batch.push_back(&event);
    }
    receiver_.send(
        batch, [&](JsonWriter& json) { writeEvent(json, events.front()); },
        [count = batch.size(), done = std::move(done)](const Delivered& delivered) {
          done(count, std::get_if<FailedDelivery>(&delivered));
        });
  }

 private:
  Receiver receiver_;
};

}  // namespace

std::unique_ptr<EventSink> webhookSink(Receiver receiver) { return std::make_unique<WebhookSink>(std::move(receiver)); }

}  // namespace skald::server
