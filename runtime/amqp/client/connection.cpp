#include "runtime/amqp/client/connection.hpp"

#include <amqp_ssl_socket.h>
#include <amqp_tcp_socket.h>
#include <fmt/format.h>
#include <openssl/ssl.h>

#include <array>

#include "runtime/amqp/client/content.hpp"

namespace skald::amqp {
namespace {

constexpr amqp_channel_t channelForDeclaring = 1;
constexpr timeval connectPatience{5, 0};
constexpr timeval requestPatience{60, 0};
constexpr timeval closePatience{1, 0};

void checkStatus(int status) {
  if (status != AMQP_STATUS_OK) throw ConnectionLost{amqp_error_string2(status)};
}

ConnectionLost lossBy(const amqp_method_t& close) {
  return ConnectionLost{std::string{textOf(static_cast<amqp_connection_close_t*>(close.decoded)->reply_text)}};
}

amqp_table_entry_t capability(std::string_view name) {
  return {bytesOf(name), {.kind = AMQP_FIELD_KIND_BOOLEAN, .value = {.boolean = 1}}};
}

}  // namespace

Connection::Connection(const Broker& broker, std::string_view name)
    : state_{amqp_new_connection(), amqp_destroy_connection}, queueType_{broker.queueType} {
  if (!state_) throw std::bad_alloc{};
  connect(broker);
  logIn(broker, name);
}

amqp_socket_t* Connection::secureSocket(const Broker& broker) {
  amqp_socket_t* socket = amqp_ssl_socket_new(state_.get());
  if (socket == nullptr) throw std::bad_alloc{};
  amqp_ssl_socket_set_verify_peer(socket, 1);
  amqp_ssl_socket_set_verify_hostname(socket, 1);
  checkStatus(amqp_ssl_socket_set_ssl_versions(socket, AMQP_TLSv1_2, AMQP_TLSvLATEST));
  if (broker.caFile.empty()) {
    SSL_CTX_set_default_verify_paths(static_cast<SSL_CTX*>(amqp_ssl_socket_get_context(socket)));
  } else if (amqp_ssl_socket_set_cacert(socket, broker.caFile.c_str()) != AMQP_STATUS_OK) {
    throw ConnectionLost{"`ca_file` holds no certificate in PEM form"};
  }
  if (broker.certificate.empty()) return socket;
  amqp_ssl_socket_set_key_passwd(socket, "");  // or OpenSSL asks on the terminal
  if (amqp_ssl_socket_set_key(socket, broker.certificate.c_str(), broker.key.c_str()) != AMQP_STATUS_OK) {
    throw ConnectionLost{"`certificate` and `key` must be a pair in PEM form, with no passphrase"};
  }
  return socket;
}

void Connection::connect(const Broker& broker) {
  amqp_socket_t* socket = broker.secure ? secureSocket(broker) : amqp_tcp_socket_new(state_.get());
  if (socket == nullptr) throw std::bad_alloc{};
  const int status = amqp_socket_open_noblock(socket, broker.host.c_str(), broker.port, &connectPatience);
  if (status == AMQP_STATUS_SOCKET_ERROR) throw ConnectionLost{"nothing answers at this address"};
  checkStatus(status);
}

void Connection::logIn(const Broker& broker, std::string_view name) {
  std::array capabilities{capability("connection.blocked"), capability("consumer_cancel_notify")};
  const amqp_table_t able{capabilities.size(), capabilities.data()};
  std::array entries{textEntry("product", "Skald"), textEntry("connection_name", name),
                     amqp_table_entry_t{bytesOf("capabilities"), {AMQP_FIELD_KIND_TABLE, {.table = able}}}};
  const amqp_table_t properties{entries.size(), entries.data()};
  checkStatus(amqp_set_handshake_timeout(state_.get(), &connectPatience));
  checkStatus(amqp_set_rpc_timeout(state_.get(), &requestPatience));
  check(amqp_login_with_properties(state_.get(), broker.virtualHost.c_str(), AMQP_DEFAULT_MAX_CHANNELS,
                                   AMQP_DEFAULT_FRAME_SIZE, static_cast<int>(broker.heartbeat.count()), &properties,
                                   AMQP_SASL_METHOD_PLAIN, broker.user.c_str(), broker.password.reveal().c_str()),
        0);
}

void Connection::close() {
  amqp_set_rpc_timeout(state_.get(), &closePatience);
  amqp_connection_close(state_.get(), AMQP_REPLY_SUCCESS);
}

void Connection::check(const amqp_rpc_reply_t& reply, amqp_channel_t channel) {
  if (reply.reply_type == AMQP_RESPONSE_NORMAL) return;
  if (reply.reply_type != AMQP_RESPONSE_SERVER_EXCEPTION) throw ConnectionLost{amqp_error_string2(reply.library_error)};
  if (reply.reply.id != AMQP_CHANNEL_CLOSE_METHOD) throw lossBy(reply.reply);
  const auto& close = *static_cast<amqp_channel_close_t*>(reply.reply.decoded);
  agreeToClose(channel);
  throw RequestRefused{close.reply_code, std::string{textOf(close.reply_text)}};
}

void Connection::agreeToClose(amqp_channel_t channel) {
  if (channel == channelForDeclaring) canDeclare_ = false;
  amqp_channel_close_ok_t agreement{};
  checkStatus(amqp_send_method(state_.get(), channel, AMQP_CHANNEL_CLOSE_OK_METHOD, &agreement));
}

amqp_channel_t Connection::declaringChannel() {
  if (!std::exchange(canDeclare_, true)) {
    amqp_channel_open(state_.get(), channelForDeclaring);
    checkReply(channelForDeclaring);
  }
  return channelForDeclaring;
}

bool Connection::isFound() {
  try {
    checkReply(channelForDeclaring);
    return true;
  } catch (const RequestRefused& refusal) {
    if (refusal.code != AMQP_NOT_FOUND) throw;
    return false;
  }
}

bool Connection::hasExchange(std::string_view name) {
  amqp_exchange_declare(state_.get(), declaringChannel(), bytesOf(name), bytesOf("fanout"), /*passive=*/1, 0, 0, 0,
                        amqp_empty_table);
  return isFound();
}

bool Connection::hasQueue(std::string_view name) {
  amqp_queue_declare(state_.get(), declaringChannel(), bytesOf(name), /*passive=*/1, 0, 0, 0, amqp_empty_table);
  return isFound();
}

void Connection::ensureExchange(std::string_view name) {
  if (hasExchange(name)) return;
  amqp_exchange_declare(state_.get(), declaringChannel(), bytesOf(name), bytesOf("fanout"), 0, /*durable=*/1, 0, 0,
                        amqp_empty_table);
  checkReply(channelForDeclaring);
}

void Connection::createQueue(std::string_view name) {
  amqp_table_entry_t quorum = textEntry("x-queue-type", "quorum");
  const amqp_table_t arguments = queueType_ == QueueType::Quorum ? amqp_table_t{1, &quorum} : amqp_empty_table;
  amqp_queue_declare(state_.get(), declaringChannel(), bytesOf(name), 0, /*durable=*/1, 0, 0, arguments);
  checkReply(channelForDeclaring);
}

void Connection::bindQueue(std::string_view queue, std::string_view exchange, std::string_view routingKey, bool bound) {
  const auto request = [&](auto method) {
    method(state_.get(), declaringChannel(), bytesOf(queue), bytesOf(exchange), bytesOf(routingKey), amqp_empty_table);
  };
  bound ? request(amqp_queue_bind) : request(amqp_queue_unbind);
  checkReply(channelForDeclaring);
}

void Connection::bindExchange(std::string_view to, std::string_view from, std::string_view routingKey, bool bound) {
  const auto request = [&](auto method) {
    method(state_.get(), declaringChannel(), bytesOf(to), bytesOf(from), bytesOf(routingKey), amqp_empty_table);
  };
  bound ? request(amqp_exchange_bind) : request(amqp_exchange_unbind);
  checkReply(channelForDeclaring);
}

void Connection::beginConsuming(amqp_channel_t channel, std::string_view queue, std::uint16_t prefetch) {
  amqp_channel_open(state_.get(), channel);
  checkReply(channel);
  amqp_basic_qos(state_.get(), channel, 0, prefetch, 0);
  checkReply(channel);
  amqp_basic_consume(state_.get(), channel, bytesOf(queue), amqp_empty_bytes, 0, 0, 0, amqp_empty_table);
  checkReply(channel);
}

void Connection::acknowledge(amqp_channel_t channel, std::uint64_t tag, bool andEarlier) {
  checkStatus(amqp_basic_ack(state_.get(), channel, tag, andEarlier ? 1 : 0));
}

void Connection::beginPublishing(amqp_channel_t channel) {
  amqp_channel_open(state_.get(), channel);
  checkReply(channel);
  amqp_confirm_select(state_.get(), channel);
  checkReply(channel);
}

void Connection::publish(amqp_channel_t channel, const AmqpMessage& message, bool mandatory) {
  checkStatus(amqp_basic_publish(state_.get(), channel, bytesOf(message.exchange), bytesOf(message.routingKey),
                                 mandatory ? 1 : 0, 0, Properties{message}.get(), bytesOf(message.body)));
}

std::optional<amqp_frame_t> Connection::nextMethod() {
  // With no time at all, the library would never notice missed heartbeats.
  constexpr timeval moment{0, 1};
  amqp_maybe_release_buffers(state_.get());
  amqp_frame_t frame{};
  const int status = amqp_simple_wait_frame_noblock(state_.get(), &frame, &moment);
  if (status == AMQP_STATUS_TIMEOUT) return std::nullopt;
  checkStatus(status);
  if (frame.frame_type != AMQP_FRAME_METHOD) throw ConnectionLost{"the broker sent content out of turn"};
  if (frame.payload.method.id == AMQP_CONNECTION_CLOSE_METHOD) throw lossBy(frame.payload.method);
  if (frame.payload.method.id == AMQP_CHANNEL_CLOSE_METHOD) agreeToClose(frame.channel);
  return frame;
}

AmqpMessage Connection::readContent(amqp_channel_t channel, amqp_bytes_t exchange, amqp_bytes_t routingKey) {
  amqp_message_t content{};
  check(amqp_read_message(state_.get(), channel, &content, 0), channel);
  const std::unique_ptr<amqp_message_t, decltype(&amqp_destroy_message)> owner{&content, amqp_destroy_message};
  AmqpMessage message = messageOf(content);
  message.exchange = textOf(exchange);
  message.routingKey = textOf(routingKey);
  return message;
}

}  // namespace skald::amqp
