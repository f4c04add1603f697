#pragma once

#include "runtime/config/config.hpp"
#include "runtime/config/section.hpp"

namespace skald {

/// `[rabbitmq]` and the `[events.NAME]` tables.
[[nodiscard]] std::optional<RabbitMqConfig> readRabbitMq(const Section& root);
/// Of a `[services.NAME]` table that has a `queue`.
[[nodiscard]] QueueConfig readQueue(const Section& service, const std::optional<RabbitMqConfig>& rabbitMq);

}  // namespace skald
