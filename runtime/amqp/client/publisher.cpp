#include "runtime/amqp/publisher.hpp"

#include <fmt/format.h>

#include <deque>
#include <map>
#include <set>

#include "runtime/amqp/client/content.hpp"
#include "runtime/amqp/client/link.hpp"

namespace skald {
namespace amqp {
namespace {

constexpr std::size_t publicationsInRound = 256;  // before confirms are read
constexpr std::size_t mostPreparedTargets = 10'000;

class Publisher final : public AmqpPublisher {
 public:
  Publisher(boost::asio::io_context& context, const Broker& broker, LinkListener onState)
      : link_{context, broker, "Skald, publishing", std::move(onState)} {
    link_.start([this](Connection& connection) { serve(connection); }, [this] { giveUpOnConnection(); });
  }

  void publish(Publication publication, std::function<void(const Confirmation&)> done) override {
    const std::scoped_lock lock{mutex_};
    given_.push_back({std::move(publication), std::move(done)});
    if (given_.size() == 1) link_.wake();
  }

 private:
  using Kind = Confirmation::Kind;
  struct Outgoing {
    Publication publication;
    std::function<void(const Confirmation&)> done;
    Confirmation outcome;
  };
  struct Channel {
    std::uint64_t lastTag = 0;
    std::map<std::uint64_t, Outgoing> unconfirmed;
  };

  void serve(Connection& connection) {
    isBlocked_ = false;
    isConnected_ = true;
    link_.report(LinkState::Up);
    while (!link_.isStopping()) {
      takeGiven();
      for (std::size_t sent = 0; sent < publicationsInRound && canSend(); ++sent) sendNext(connection);
      while (const auto frame = connection.nextMethod()) handle(connection, *frame);
      handOverOutcomes();
      if (!canSend()) link_.wait(connection);
    }
  }

  [[nodiscard]] bool canSend() const { return !waiting_.empty() && !isBlocked_; }

  void takeGiven() {
    const std::scoped_lock lock{mutex_};
    std::ranges::move(given_, std::back_inserter(waiting_));
    given_.clear();
  }

  void sendNext(Connection& connection) {
    Outgoing& next = waiting_.front();
    const Publication& publication = next.publication;
    if (auto obstacle = prepare(connection, publication)) {
      conclude(std::move(next), std::move(*obstacle));
    } else {
      const auto number = static_cast<amqp_channel_t>(Connection::firstChannel + publication.lane);
      if (!channels_.contains(number)) connection.beginPublishing(number);
      Channel& channel = channels_[number];
      connection.publish(number, publication.message, publication.target != AmqpTarget::Topic);
      channel.unconfirmed.emplace_hint(channel.unconfirmed.end(), ++channel.lastTag, std::move(next));
    }
    waiting_.pop_front();
  }

  /// Publishing to a missing exchange would close the channel, and leave all that is on it in doubt.
  std::optional<Confirmation> prepare(Connection& connection, const Publication& publication) {
    const AmqpMessage& message = publication.message;
    const std::string& name = message.exchange.empty() ? message.routingKey : message.exchange;
    if (name.size() > longestAmqpName) return Confirmation{Kind::Unroutable, "its address is too long for AMQP"};
    if (publication.target == AmqpTarget::Existing && message.exchange.empty()) return std::nullopt;
    if (prepared_.contains({publication.target, name})) return std::nullopt;
    try {
      if (!declare(connection, publication, name))
        return Confirmation{Kind::Unroutable, "there is no exchange " + name};
    } catch (const RequestRefused& refusal) {
      return Confirmation{Kind::Refused, refusal.what()};
    }
    if (prepared_.size() == mostPreparedTargets) prepared_.clear();
    prepared_.emplace(publication.target, name);
    return std::nullopt;
  }

  static bool declare(Connection& connection, const Publication& publication, const std::string& name) {
    if (publication.target == AmqpTarget::Existing) return connection.hasExchange(name);
    if (publication.target == AmqpTarget::OwnQueue && connection.hasQueue(name)) return true;
    connection.ensureExchange(name);
    if (publication.target == AmqpTarget::OwnQueue) {
      connection.createQueue(name);
      connection.bindQueue(name, name, {});
    } else if (!publication.parentExchange.empty()) {
      connection.ensureExchange(publication.parentExchange);
      connection.bindExchange(publication.parentExchange, name, {});
    }
    return true;
  }

  void handle(Connection& connection, const amqp_frame_t& frame) {
    void* fields = frame.payload.method.decoded;
    switch (frame.payload.method.id) {
      case AMQP_BASIC_ACK_METHOD: return confirm(frame.channel, *static_cast<amqp_basic_ack_t*>(fields), false);
      case AMQP_BASIC_NACK_METHOD: return confirm(frame.channel, *static_cast<amqp_basic_nack_t*>(fields), true);
      case AMQP_BASIC_RETURN_METHOD: {
        const auto& returned = *static_cast<amqp_basic_return_t*>(fields);
        return noteReturn(frame.channel,
                          connection.readContent(frame.channel, returned.exchange, returned.routing_key));
      }
      case AMQP_CHANNEL_CLOSE_METHOD: return noteClose(frame.channel, *static_cast<amqp_channel_close_t*>(fields));
      case AMQP_CONNECTION_BLOCKED_METHOD:
        isBlocked_ = true;
        return link_.report(LinkState::Blocked,
                            std::string{textOf(static_cast<amqp_connection_blocked_t*>(fields)->reason)});
      case AMQP_CONNECTION_UNBLOCKED_METHOD: isBlocked_ = false; return link_.report(LinkState::Up);
      default: return;
    }
  }

  void confirm(amqp_channel_t channel, const auto& method, bool isRefusal) {
    auto& unconfirmed = channels_[channel].unconfirmed;
    const auto end = unconfirmed.upper_bound(method.delivery_tag);
    auto one = method.multiple != 0 ? unconfirmed.begin() : unconfirmed.lower_bound(method.delivery_tag);
    for (; one != end; one = unconfirmed.erase(one)) {
      if (isRefusal) one->second.outcome = {Kind::Refused, "a queue did not take it, as it is full or out of order"};
      concluded_.push_back(std::move(one->second));
    }
  }

  /// A return comes before its message's confirm, and has no tag. So all that are equal to it count as returned.
  void noteReturn(amqp_channel_t channel, const AmqpMessage& returned) {
    prepared_.clear();
    for (auto& [tag, outgoing] : channels_[channel].unconfirmed) {
      const AmqpMessage& sent = outgoing.publication.message;
      if (sent.exchange != returned.exchange || sent.routingKey != returned.routingKey || sent.body != returned.body) {
        continue;
      }
      outgoing.outcome = {Kind::Unroutable, sent.exchange.empty() ? "there is no queue " + sent.routingKey
                                                                  : "no queue is bound to " + sent.exchange};
    }
  }

  void noteClose(amqp_channel_t number, const amqp_channel_close_t& close) {
    prepared_.clear();
    auto channel = channels_.extract(number);
    if (!channel) return;
    const std::string why{textOf(close.reply_text)};
    const bool isForSize = why.find("message size") != std::string::npos;
    const bool blamesNoOther = isForSize || close.reply_code == AMQP_NOT_FOUND;
    for (auto& [tag, outgoing] : channel.mapped().unconfirmed) {
      const std::size_t size = outgoing.publication.message.body.size();
      const bool isTooLarge = isForSize && why.find(fmt::format("message size {} ", size)) != std::string::npos;
      conclude(std::move(outgoing), {isTooLarge ? Kind::TooLarge : blamesNoOther ? Kind::Lost : Kind::Refused, why});
    }
  }

  /// What has not been sent comes back as well, as it may no longer be wanted when the broker is there again.
  void giveUpOnConnection() {
    if (!std::exchange(isConnected_, false)) return;
    const Confirmation lost{Kind::Lost, "the connection was lost"};
    prepared_.clear();
    for (auto& [number, channel] : std::exchange(channels_, {})) {
      for (auto& [tag, outgoing] : channel.unconfirmed) conclude(std::move(outgoing), lost);
    }
    takeGiven();
    for (Outgoing& outgoing : std::exchange(waiting_, {})) conclude(std::move(outgoing), lost);
    handOverOutcomes();
  }

  void conclude(Outgoing outgoing, Confirmation outcome) {
    outgoing.outcome = std::move(outcome);
    concluded_.push_back(std::move(outgoing));
  }

  void handOverOutcomes() {
    if (concluded_.empty()) return;
    link_.post([all = std::exchange(concluded_, {})] {
      for (const Outgoing& outgoing : all) outgoing.done(outgoing.outcome);
    });
  }

  // Of the link's thread.
  std::deque<Outgoing> waiting_;
  std::map<amqp_channel_t, Channel> channels_;
  std::vector<Outgoing> concluded_;
  std::set<std::pair<AmqpTarget, std::string>> prepared_;
  bool isConnected_ = false;
  bool isBlocked_ = false;

  std::mutex mutex_;
  std::vector<Outgoing> given_;

  Link link_;  // last, so that its thread ends first
};

}  // namespace
}  // namespace amqp

Result<std::unique_ptr<AmqpPublisher>> AmqpPublisher::open(boost::asio::io_context& context, const Broker& broker,
                                                           LinkListener onState) {
  return std::unique_ptr<AmqpPublisher>{std::make_unique<amqp::Publisher>(context, broker, std::move(onState))};
}

}  // namespace skald
