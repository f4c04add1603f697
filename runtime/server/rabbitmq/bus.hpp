#pragma once

#include "runtime/amqp/publisher.hpp"
#include "runtime/host/engine_host.hpp"
#include "runtime/server/rabbitmq/directory.hpp"
#include "runtime/server/wire/station.hpp"

namespace skald::server {

/// The publisher's lanes. Each service has one more.
namespace lane {
inline constexpr std::uint16_t forwarding = 0;  // to Skald's own queues
inline constexpr std::uint16_t events = 1;
inline constexpr std::uint16_t replies = 2;
inline constexpr std::uint16_t notices = 3;  // to addresses that senders have given
inline constexpr std::uint16_t firstService = 4;
}  // namespace lane

/// What the inbox and the couriers share.
class Bus {
 public:
  static constexpr Duration pauseAfterRefusal = std::chrono::seconds{1};

  /// `onState` is told of the publishing connection. Throws `Refused`.
  Bus(boost::asio::io_context& ioContext, EngineHost& engineHost, BusSettings busSettings, LinkListener onState);

  boost::asio::io_context& context;
  EngineHost& host;
  const BusSettings settings;
  const Station station;

  /// Of the present catalog. It lasts until the engine next runs.
  [[nodiscard]] const Directory& directory();
  [[nodiscard]] Counters::OfBroker& counters() { return *host.monitor().counters().broker; }
  [[nodiscard]] Log& log() { return host.monitor().log(); }
  [[nodiscard]] bool canPublish() const { return state_ == LinkState::Up && hasInbox_; }
  /// Nothing is published before the inbox and its subscriptions are there, or what it brings about could be lost.
  void noteInbox();

  void publish(Publication publication, std::uint16_t onLane, std::function<void(const Confirmation&)> done);
  /// Puts it in one of Skald's own queues, and tries again until that has succeeded.
  void forward(const Publication& publication, std::function<void()> done);
  /// Gives up if its address is gone or refuses it.
  void notify(const Publication& publication, std::function<void()> done);
  void after(Duration delay, std::function<void()> task);

 private:
  std::optional<Directory> directory_;
  LinkState state_ = LinkState::Down;
  bool hasInbox_ = false;
  std::vector<std::function<void()>> untilInbox_;
  std::unique_ptr<AmqpPublisher> publisher_;
};

}  // namespace skald::server
