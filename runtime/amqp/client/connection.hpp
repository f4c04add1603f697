#pragma once

#include <amqp.h>

#include <memory>
#include <optional>
#include <stdexcept>

#include "runtime/amqp/amqp_message.hpp"
#include "runtime/amqp/broker.hpp"

namespace skald::amqp {

/// The connection cannot be used any more.
class ConnectionLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The broker has refused a request. The connection can still be used.
class RequestRefused : public std::runtime_error {
 public:
  RequestRefused(std::uint16_t replyCode, const std::string& text) : std::runtime_error{text}, code{replyCode} {}
  std::uint16_t code;
};

/// One connection, for one thread. Every call may block, and throws one of the two above.
class Connection {
 public:
  /// Declarations have a channel of their own, as a refusal closes it. The caller's channels begin here.
  static constexpr amqp_channel_t firstChannel = 2;

  Connection(const Broker& broker, std::string_view name);

  [[nodiscard]] int socket() const { return amqp_get_sockfd(state_.get()); }
  void close();

  [[nodiscard]] bool hasExchange(std::string_view name);
  [[nodiscard]] bool hasQueue(std::string_view name);
  /// What is there already is left as it is, whatever its type and arguments.
  void ensureExchange(std::string_view name);
  void createQueue(std::string_view name);
  void bindQueue(std::string_view queue, std::string_view exchange, std::string_view routingKey, bool bound = true);
  void bindExchange(std::string_view to, std::string_view from, std::string_view routingKey, bool bound = true);

  void beginConsuming(amqp_channel_t channel, std::string_view queue, std::uint16_t prefetch);
  void acknowledge(amqp_channel_t channel, std::uint64_t tag, bool andEarlier);
  void beginPublishing(amqp_channel_t channel);
  void publish(amqp_channel_t channel, const AmqpMessage& message, bool mandatory);

  /// A method that has come, valid until the next call. It also exchanges heartbeats, and agrees to a channel's close.
  [[nodiscard]] std::optional<amqp_frame_t> nextMethod();
  /// What follows a delivery or a return.
  [[nodiscard]] AmqpMessage readContent(amqp_channel_t channel, amqp_bytes_t exchange, amqp_bytes_t routingKey);

 private:
  void connect(const Broker& broker);
  [[nodiscard]] amqp_socket_t* secureSocket(const Broker& broker);
  void logIn(const Broker& broker, std::string_view name);
  void check(const amqp_rpc_reply_t& reply, amqp_channel_t channel);
  void checkReply(amqp_channel_t channel) { check(amqp_get_rpc_reply(state_.get()), channel); }
  void agreeToClose(amqp_channel_t channel);
  [[nodiscard]] bool isFound();
  [[nodiscard]] amqp_channel_t declaringChannel();

  std::unique_ptr<amqp_connection_state_t_, decltype(&amqp_destroy_connection)> state_;
  QueueType queueType_;
  bool canDeclare_ = false;
};

}  // namespace skald::amqp
