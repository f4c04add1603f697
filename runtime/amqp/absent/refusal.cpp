#include "runtime/amqp/consumer.hpp"
#include "runtime/amqp/publisher.hpp"

namespace skald {
namespace {

Problem withoutRabbitMq() {
  return {"invalid_config", "`[rabbitmq]` needs a build with rabbitmq-c, and this one has SKALD_RABBITMQ=OFF"};
}

}  // namespace

Result<std::unique_ptr<AmqpConsumer>> AmqpConsumer::open(boost::asio::io_context& /*context*/, const Broker& /*broker*/,
                                                         ConsumerOptions /*options*/) {
  return withoutRabbitMq();
}

Result<std::unique_ptr<AmqpPublisher>> AmqpPublisher::open(boost::asio::io_context& /*context*/,
                                                           const Broker& /*broker*/, LinkListener /*onState*/) {
  return withoutRabbitMq();
}

}  // namespace skald
