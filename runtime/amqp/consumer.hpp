#pragma once

#include <memory>
#include <vector>

#include "runtime/amqp/amqp_message.hpp"
#include "runtime/amqp/broker.hpp"
#include "runtime/core/result.hpp"

namespace skald {

/// Stands for one delivery on one connection.
struct DeliveryTicket {
  std::uint64_t connection = 0;
  std::uint64_t tag = 0;
};

struct AmqpDelivery {
  AmqpMessage message;
  DeliveryTicket ticket;
};

/// An exchange whose messages a consumer gets. If it is missing, it is created as a durable fanout.
struct Subscription {
  std::string exchange;
  std::string routingKey;

  auto operator<=>(const Subscription&) const = default;
};

struct ConsumerOptions {
  std::string queue;  // created if it is missing, and else used as it is
  /// It gets a fanout exchange of its name, through which subscriptions come. Without one they bind the queue itself.
  bool hasExchange = true;
  std::uint16_t prefetch = 1000;
  std::vector<Subscription> subscriptions;
  std::function<void(AmqpDelivery)> onDelivery;
  LinkListener onState;
};

/// Reads one queue on a connection and a thread of its own, and connects again for as long as it lives. What it has
/// delivered and is not acknowledged when a connection ends, the broker delivers again.
/// All calls and callbacks are on the context's thread. No callback runs once it is destroyed.
class AmqpConsumer {
 public:
  /// It does not wait for the broker. The problem is `invalid_config`, in a build without RabbitMQ.
  [[nodiscard]] static Result<std::unique_ptr<AmqpConsumer>> open(boost::asio::io_context& context,
                                                                  const Broker& broker, ConsumerOptions options);
  /// Sends the acknowledgements that it has been given.
  virtual ~AmqpConsumer() = default;

  /// Once for each delivery. The ticket of an earlier connection is ignored.
  virtual void acknowledge(DeliveryTicket ticket) = 0;
  /// Replaces the subscriptions, and unbinds those that it had and that are not among these.
  virtual void subscribe(std::vector<Subscription> subscriptions) = 0;
};

}  // namespace skald
