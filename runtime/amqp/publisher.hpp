#pragma once

#include <memory>
#include <vector>

#include "runtime/amqp/amqp_message.hpp"
#include "runtime/amqp/broker.hpp"
#include "runtime/core/result.hpp"

namespace skald {

/// Where a message goes, and what is created for it if it is missing.
enum class AmqpTarget : std::uint8_t {
  Existing,  // someone else's queue or exchange, which must take it
  Topic,     // a durable fanout exchange, which may have no subscriber
  OwnQueue,  // the queue that the routing key names, with an exchange of that name
};

struct Publication {
  AmqpMessage message;
  AmqpTarget target = AmqpTarget::Existing;
  std::string parentExchange;  // of a topic: another, which gets all that it gets
  /// Each lane has a channel, so a message that the broker refuses disturbs only its own. There should be few.
  std::uint16_t lane = 0;
};

struct Confirmation {
  enum class Kind : std::uint8_t {
    Confirmed,   // the broker has it safely, and did not return it
    Lost,        // with its connection or channel, through no fault of its own; it may have arrived
    Unroutable,  // its queue or exchange is not there
    Refused,     // for now: a queue is full, or access is denied
    TooLarge,
  };

  Kind kind = Kind::Confirmed;
  std::string detail;
};

/// Publishes with confirms, on a connection and a thread of its own, and connects again for as long as it lives.
/// Messages go out in order, with no wait for earlier confirms. They queue while the link is down or blocked.
/// All calls and callbacks are on the context's thread. No callback runs once it is destroyed.
class AmqpPublisher {
 public:
  /// It does not wait for the broker. The problem is `invalid_config`, in a build without RabbitMQ.
  [[nodiscard]] static Result<std::unique_ptr<AmqpPublisher>> open(boost::asio::io_context& context,
                                                                   const Broker& broker, LinkListener onState);
  virtual ~AmqpPublisher() = default;

  /// It is sent once: what was not confirmed is the caller's to repeat.
  virtual void publish(Publication publication, std::function<void(const Confirmation&)> done) = 0;
};

}  // namespace skald
