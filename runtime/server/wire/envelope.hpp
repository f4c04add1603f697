#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/amqp/amqp_message.hpp"
#include "runtime/amqp/bus_wire.hpp"
#include "runtime/core/message.hpp"
#include "runtime/core/result.hpp"

namespace skald::server {

/// What a message on a broker says, whatever its format. What it leaves unsaid is empty.
struct Envelope {
  enum class Intent : std::uint8_t { Unknown, Send, Publish, Reply };

  /// The headers of a copy in an audit queue.
  struct Processing {
    std::string endpoint;
    std::string machine;
    std::optional<Instant> started;
    std::optional<Instant> ended;
  };
  /// The headers of a copy in an error queue.
  struct Failure {
    std::string queue;
    std::string exceptionType;
    std::string message;
    std::optional<Instant> time;
  };
  /// The content of a `Fault<T>`, a `ReceiveFault`, or a CloudEvent of the type `Fault`.
  struct Fault {
    std::string type;       // of the message that failed
    std::string messageId;  // likewise
    CallError error;
  };

  BusWire wire = BusWire::MassTransit;
  Intent intent = Intent::Unknown;
  std::vector<std::string> types;  // as `Shop.Contracts.OrderSubmitted`, the concrete one first
  /// Its id, data, time, own headers, trace context, conversation and `undoes`, and as `causationId` the message whose
  /// handler sent it (for MassTransit, that one's correlation id). `type` is the first of `types`. A CloudEvent's id is
  /// scoped to its source.
  Message message;
  std::string wireId;     // its id as it was sent
  std::string requestId;  // a request's own, or in a reply the request's
  std::string correlationId;

  std::string source;       // the sender's endpoint; MyServiceBus names none
  std::string destination;  // the exchange or queue that it was sent to
  std::string machine;      // the sender's
  std::string process;
  std::string responseAddress;  // as they were written
  std::string faultAddress;

  std::optional<Processing> processing;
  std::optional<Failure> failure;
  std::optional<Fault> fault;
};

/// By its content type and headers alone.
[[nodiscard]] BusWire wireOf(const AmqpMessage& message);
/// The body only gains spare capacity. The problem says what is wrong with the message.
[[nodiscard]] Result<Envelope> decodeEnvelope(AmqpMessage& message);

}  // namespace skald::server
