#include "runtime/server/rabbitmq/rabbitmq.hpp"

#include <fmt/format.h>

#include <array>

#include "runtime/server/known_names.hpp"
#include "runtime/server/rabbitmq/broker_sink.hpp"
#include "runtime/server/rabbitmq/inbox.hpp"
#include "runtime/server/rabbitmq/outbox_courier.hpp"
#include "runtime/server/webhooks/event_courier.hpp"

namespace skald::server {
namespace {

constexpr Duration betweenLooksAtCatalog = std::chrono::milliseconds{250};
constexpr Duration betweenLooksWhileStopping = std::chrono::milliseconds{10};

BusSettings applyToEngine(const Config& config, Engine& engine) {
  const Catalog& catalog = *engine.catalog();
  BusSettings settings{*config.rabbitMq};
  for (const ServiceConfig& service : config.services) {
    if (!service.queue) continue;
    const std::string name = knownName(catalog.services(), service.name, "service", service.place);
    settings.queues[name] = *service.queue;
    engine.limit(name, service.limits);
  }
  for (const EventConfig& event : config.rabbitMq->events) {
    const std::string name = knownEvent(catalog, event.name, event.place, true);
    if (!settings.events.emplace(name, event).second) {
      throw Refused{{"invalid_config", fmt::format("{}: the event `{}` has two tables", event.place, name)}};
    }
  }
  return settings;
}

}  // namespace

class RabbitMq::Parts {
 public:
  Parts(boost::asio::io_context& context, EngineHost& host, BusSettings settings)
      : bus_{context, host, std::move(settings), listenerOf(publishing_)},
        inbox_{bus_, listenerOf(consuming_)},
        events_{context, host, {.name = std::string{brokerSubscriber}}, brokerSink(bus_)} {
    host.monitor().counters().broker = Counters::OfBroker{};
    couriers_.push_back(replyCourier(bus_));
    std::uint16_t onLane = lane::firstService;
    for (const auto& [service, queue] : bus_.settings.queues)
      couriers_.push_back(commandCourier(bus_, service, onLane++));
    events_.start();
    host.monitor().watch([this](const Unit& unit) {
      if (!unit.definitions.empty()) bus_.after({}, [this] { inbox_.followCatalog(); });
    });
    watchCatalog();
  }

  void stop() {
    inbox_.stop();
    events_.stop();
    for (const auto& courier : couriers_) courier->stop();
  }

  void whenIdle(std::function<void()> done) {
    const bool isIdle = inbox_.isIdle() && events_.isIdle() && std::ranges::all_of(couriers_, &OutboxCourier::isIdle);
    if (isIdle || !bus_.canPublish()) return done();
    bus_.after(betweenLooksWhileStopping, [this, done = std::move(done)] { whenIdle(done); });
  }

 private:
  struct Connection {
    std::string_view purpose;
    LinkState state = LinkState::Down;
  };

  /// Another node may have deployed or retired a version.
  void watchCatalog() {
    inbox_.followCatalog();
    bus_.after(betweenLooksAtCatalog, [this] { watchCatalog(); });
  }

  LinkListener listenerOf(Connection& connection) {
    return [this, &connection](LinkState state, const std::string& detail) {
      constexpr std::array<std::string_view, 3> news{"broker unreachable", "broker blocked", "broker connected"};
      const bool isTrouble = state == LinkState::Up && !detail.empty();
      bus_.log().write(detail.empty() ? LogLevel::Info : LogLevel::Warning,
                       isTrouble ? "broker refused" : news.at(static_cast<std::size_t>(state)),
                       {{"broker", bus_.settings.rabbitMq.broker.authority},
                        {"connection", connection.purpose},
                        {"detail", detail}});
      Counters::OfBroker& counters = bus_.counters();
      if (state == LinkState::Down && connection.state != LinkState::Down) ++counters.disconnections;
      connection.state = state;
      counters.isUp = consuming_.state != LinkState::Down && publishing_.state != LinkState::Down;
      counters.isBlocked = publishing_.state == LinkState::Blocked;
      if (consuming_.state == LinkState::Up) bus_.noteInbox();
      for (const auto& courier : couriers_) courier->proceed();
    };
  }

  Connection consuming_{"consuming"};
  Connection publishing_{"publishing"};
  Bus bus_;
  Inbox inbox_;
  EventCourier events_;
  std::vector<std::unique_ptr<OutboxCourier>> couriers_;
};

RabbitMq::RabbitMq(boost::asio::io_context& context, EngineHost& host) : context_{context}, host_{host} {}
RabbitMq::~RabbitMq() = default;

Result<> RabbitMq::start(const Config& config) {
  if (!config.rabbitMq) return {};
  try {
    parts_ = std::make_unique<Parts>(context_, host_, applyToEngine(config, host_.engine()));
  } catch (const Refused& refusal) {
    return refusal.problem;
  }
  return {};
}

void RabbitMq::stop() {
  if (parts_) parts_->stop();
}

void RabbitMq::whenIdle(std::function<void()> done) { parts_ ? parts_->whenIdle(std::move(done)) : done(); }

}  // namespace skald::server
