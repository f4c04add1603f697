#pragma once

#include <optional>

#include "runtime/amqp/publisher.hpp"
#include "runtime/server/wire/station.hpp"

// Copies of a received message for the queues that operators and their tools read. The body is never changed.

namespace skald::server {

/// A message that has been taken from the inbox.
struct Arrived {
  AmqpMessage message;
  std::string id;    // as it was sent, if it could be read
  std::string type;  // likewise
  Instant time;
};

/// For `INBOX_error`, or in NServiceBus's format for `sharedQueue`.
[[nodiscard]] Publication errorCopy(const Station& station, Arrived arrived, const Problem& problem,
                                    std::string_view sharedQueue, Instant now);
[[nodiscard]] Publication skippedCopy(const Station& station, Arrived arrived);
/// With NServiceBus's audit headers, whatever its format.
[[nodiscard]] Publication auditCopy(const Station& station, Arrived arrived, std::string_view queue, Instant now);

/// Whether an operator has sent it back from an error queue.
[[nodiscard]] bool isSentBack(const AmqpMessage& message);
/// What tells ServiceControl that its retry of this message has succeeded, if it asked.
[[nodiscard]] std::optional<Publication> retryConfirmation(const AmqpMessage& message, Instant now);

}  // namespace skald::server
