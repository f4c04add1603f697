#pragma once

#include "runtime/config/config.hpp"
#include "runtime/config/section.hpp"

namespace skald {

/// `[rabbitmq]` and the `[events.NAME]` tables.
[[nodiscard]] std::optional<RabbitMqConfig> readRabbitMq(const Section& root);
/// Of a `[services.NAME]` table that has a `queue`.
[[nodiscard]] QueueConfig readQueue(const Section& service, const std::optional<RabbitMqConfig>& rabbitMq);

/// A file that has only the above. The problem is `invalid_config`.
[[nodiscard]] Result<Config> loadBrokerConfig(const std::filesystem::path& file);

}  // namespace skald
