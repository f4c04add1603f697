#pragma once

#include "runtime/config/config.hpp"
#include "runtime/config/section.hpp"

namespace skald {

/// The URL under `urlKey`, which must be there, with the section's `ca_file`, `timeout` and `headers`.
[[nodiscard]] HttpEndpoint readEndpoint(const Section& section, std::string_view urlKey);

[[nodiscard]] ServiceConfig readService(const Section& section, const std::optional<RabbitMqConfig>& rabbitMq);
[[nodiscard]] SubscriberConfig readSubscriber(const Section& section);

}  // namespace skald
