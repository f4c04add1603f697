#pragma once

#include "runtime/server/rabbitmq/bus.hpp"
#include "runtime/server/webhooks/event_sink.hpp"

namespace skald::server {

/// Publishes events to their exchanges, and waits out an outage itself.
[[nodiscard]] std::unique_ptr<EventSink> brokerSink(Bus& bus);

}  // namespace skald::server
