#include "runtime/amqp/consumer.hpp"

#include <fmt/format.h>

#include <set>

#include "runtime/amqp/client/content.hpp"
#include "runtime/amqp/client/link.hpp"

namespace skald {
namespace amqp {
namespace {

constexpr amqp_channel_t consumingChannel = Connection::firstChannel;
constexpr std::size_t deliveriesInBatch = 128;
constexpr std::chrono::seconds pauseBeforeBindingAgain{5};

class Consumer final : public AmqpConsumer {
 public:
  Consumer(boost::asio::io_context& context, const Broker& broker, ConsumerOptions options)
      : options_{std::move(options)},
        newSubscriptions_{options_.subscriptions},
        link_{context, broker, "Skald, consuming " + options_.queue, options_.onState} {
    link_.start([this](Connection& connection) { serve(connection); }, [] {});
  }

  void acknowledge(DeliveryTicket ticket) override {
    const std::scoped_lock lock{mutex_};
    settled_.push_back(ticket);
    if (settled_.size() == 1) link_.wake();
  }

  void subscribe(std::vector<Subscription> subscriptions) override {
    const std::scoped_lock lock{mutex_};
    newSubscriptions_ = std::move(subscriptions);
    link_.wake();
  }

 private:
  using Clock = std::chrono::steady_clock;

  void serve(Connection& connection) {
    ++connectionNumber_;
    unsettled_.clear();
    bound_.clear();
    bindAt_ = {};
    declareQueue(connection);
    connection.beginConsuming(consumingChannel, options_.queue, options_.prefetch);
    while (!link_.isStopping()) {
      keepSubscriptions(connection);
      sendAcknowledgements(connection);
      if (!receive(connection)) link_.wait(connection);
    }
    sendAcknowledgements(connection);
  }

  void declareQueue(Connection& connection) const {
    if (!connection.hasQueue(options_.queue)) connection.createQueue(options_.queue);
    if (!options_.hasExchange) return;
    connection.ensureExchange(options_.queue);
    connection.bindQueue(options_.queue, options_.queue, {});
  }

  void takeNewSubscriptions() {
    const std::scoped_lock lock{mutex_};
    if (!newSubscriptions_) return;
    unwanted_.merge(wanted_);
    wanted_ = {newSubscriptions_->begin(), newSubscriptions_->end()};
    std::erase_if(unwanted_, [this](const Subscription& old) { return wanted_.contains(old); });
    newSubscriptions_.reset();
    bindAt_ = {};
  }

  /// One that is refused holds up no other, and is tried again.
  void keepSubscriptions(Connection& connection) {
    takeNewSubscriptions();
    if (Clock::now() < bindAt_) return;
    std::string trouble;
    const auto change = [&](const Subscription& subscription, bool bound) {
      try {
        if (bound) connection.ensureExchange(subscription.exchange);
        const auto bind = options_.hasExchange ? &Connection::bindExchange : &Connection::bindQueue;
        (connection.*bind)(options_.queue, subscription.exchange, subscription.routingKey, bound);
        return true;
      } catch (const RequestRefused& refusal) {
        trouble = fmt::format("cannot {} {}: {}", bound ? "bind" : "unbind", subscription.exchange, refusal.what());
        return false;
      }
    };
    for (const Subscription& subscription : wanted_) {
      if (!bound_.contains(subscription) && change(subscription, true)) bound_.insert(subscription);
    }
    for (const Subscription& subscription : std::exchange(unwanted_, {})) {
      bound_.erase(subscription);
      change(subscription, false);
    }
    bindAt_ = trouble.empty() ? Clock::time_point::max() : Clock::now() + pauseBeforeBindingAgain;
    link_.report(LinkState::Up, std::move(trouble));
  }

  void sendAcknowledgements(Connection& connection) {
    std::vector<DeliveryTicket> tickets;
    {
      const std::scoped_lock lock{mutex_};
      tickets.swap(settled_);
    }
    std::vector<std::uint64_t> tags;
    for (const DeliveryTicket& ticket : tickets) {
      if (ticket.connection == connectionNumber_ && unsettled_.erase(ticket.tag) > 0) tags.push_back(ticket.tag);
    }
    std::ranges::sort(tags);
    // One frame covers all that come before the first delivery that is still out.
    auto apart = unsettled_.empty() ? tags.end() : std::ranges::lower_bound(tags, *unsettled_.begin());
    if (apart != tags.begin()) connection.acknowledge(consumingChannel, *std::prev(apart), true);
    for (; apart != tags.end(); ++apart) connection.acknowledge(consumingChannel, *apart, false);
  }

  /// Whether there may be more.
  bool receive(Connection& connection) {
    std::vector<AmqpDelivery> batch;
    while (batch.size() < deliveriesInBatch) {
      const auto frame = connection.nextMethod();
      if (!frame) break;
      const amqp_method_t& method = frame->payload.method;
      if (method.id == AMQP_BASIC_CANCEL_METHOD) throw ConnectionLost{"the queue was deleted, or its node is down"};
      if (method.id == AMQP_CHANNEL_CLOSE_METHOD) {
        throw ConnectionLost{std::string{textOf(static_cast<amqp_channel_close_t*>(method.decoded)->reply_text)}};
      }
      if (method.id != AMQP_BASIC_DELIVER_METHOD) continue;
      const auto& delivery = *static_cast<amqp_basic_deliver_t*>(method.decoded);
      unsettled_.insert(unsettled_.end(), delivery.delivery_tag);
      batch.push_back({connection.readContent(frame->channel, delivery.exchange, delivery.routing_key),
                       {connectionNumber_, delivery.delivery_tag}});
    }
    if (batch.empty()) return false;
    const bool isFull = batch.size() == deliveriesInBatch;
    link_.post([this, deliveries = std::move(batch)]() mutable {
      for (AmqpDelivery& delivery : deliveries) options_.onDelivery(std::move(delivery));
    });
    return isFull;
  }

  const ConsumerOptions options_;

  // Of the link's thread.
  std::uint64_t connectionNumber_ = 0;
  std::set<std::uint64_t> unsettled_;
  std::set<Subscription> wanted_;
  std::set<Subscription> unwanted_;
  std::set<Subscription> bound_;
  Clock::time_point bindAt_;

  std::mutex mutex_;  // of the two below
  std::vector<DeliveryTicket> settled_;
  std::optional<std::vector<Subscription>> newSubscriptions_;

  Link link_;  // last, so that its thread ends first
};

}  // namespace
}  // namespace amqp

Result<std::unique_ptr<AmqpConsumer>> AmqpConsumer::open(boost::asio::io_context& context, const Broker& broker,
                                                         ConsumerOptions options) {
  return std::unique_ptr<AmqpConsumer>{std::make_unique<amqp::Consumer>(context, broker, std::move(options))};
}

}  // namespace skald
