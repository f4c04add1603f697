#include "runtime/server/choreographies/bus_watch.hpp"

#include <set>

#include "runtime/core/json.hpp"
#include "runtime/server/choreographies/bus_observation.hpp"
#include "runtime/server/wire/type_names.hpp"

namespace skald::server {
namespace {

constexpr std::chrono::milliseconds busWatchTick{250};
constexpr std::size_t usualObservationBytes = 256;

void addTapsFor(const choreography::MessageType& type, const RabbitMqConfig& bus, std::set<Subscription>& taps) {
  const std::string fullName = fullNameOf(type.wireName, bus.typeNamespace);
  const auto own = std::ranges::find_if(bus.events, [&](const EventConfig& event) {
    return event.name == type.wireName || foldName(event.name) == foldName(type.name);
  });
  const bool isSet = own != bus.events.end();
  const BusWire wire = isSet ? own->wire.value_or(bus.wire) : bus.wire;
  if (!type.isCommand) taps.insert({isSet && !own->exchange.empty() ? own->exchange : exchangeOf(fullName, wire), "#"});
  if (wire == BusWire::MassTransit) taps.insert({exchangeOf(faultNameOf(fullName), wire), "#"});
}

}  // namespace

Result<> BusWatch::start() try {
  const ChoreographyConfig& settings = config_.choreographies;
  for (const std::string& queue : settings.auditQueues) open(queue);
  if (!settings.tapQueue.empty()) open(settings.tapQueue);
  if (!consumers_.empty()) tick();
  return {};
} catch (const Refused& refusal) {
  return refusal.problem;
}

void BusWatch::open(const std::string& queue) {
  if (!config_.rabbitMq) return;
  ConsumerOptions options{.queue = queue, .hasExchange = false};
  options.onDelivery = [this, consumer = consumers_.size()](AmqpDelivery delivery) {
    waiting_.push_back({consumer, std::move(delivery)});
    if (waiting_.size() == 1) storeWaiting();
  };
  options.onState = [this, queue](LinkState state, const std::string& detail) {
    const bool isWell = state == LinkState::Up && detail.empty();
    log_.write(isWell ? LogLevel::Info : LogLevel::Warning, isWell ? "observing a queue" : "trouble observing a queue",
               {{"queue", queue}, {"cause", detail}});
  };
  consumers_.push_back(AmqpConsumer::open(context_, config_.rabbitMq->broker, std::move(options)).value());
}

void BusWatch::tick() {
  followDeclarations();
  storeWaiting();
  timer_.expires_after(busWatchTick);
  timer_.async_wait([this](boost::system::error_code cancelled) {
    if (!cancelled) tick();
  });
}

void BusWatch::followDeclarations() {
  const choreography::DeclarationsPointer hosted = observatory_.declarations();
  if (!config_.rabbitMq || config_.choreographies.tapQueue.empty() || hosted == tapped_) return;
  tapped_ = hosted;
  std::set<Subscription> taps;
  for (const std::string& exchange : config_.choreographies.tapExchanges) taps.insert({exchange, "#"});
  for (const choreography::Declaration& one : *hosted) {
    for (const choreography::MessageType& type : one.messages) addTapsFor(type, *config_.rabbitMq, taps);
  }
  consumers_.back()->subscribe({taps.begin(), taps.end()});
}

// What cannot be stored waits for the next tick, and the broker's prefetch bounds how much that is.
void BusWatch::storeWaiting() {
  if (storing_ || waiting_.empty()) return;
  const auto batch = std::make_shared<Batch>(std::exchange(waiting_, {}));
  const auto finish = [this, batch](bool stored) {
    storing_ = false;
    if (!stored) return void(std::ranges::move(*batch, std::back_inserter(waiting_)));
    for (const Taken& taken : *batch) consumers_[taken.consumer]->acknowledge(taken.delivery.ticket);
    storeWaiting();
  };
  const auto decode = [&observatory = observatory_, batch](const choreography::Declarations& hosted) {
    std::vector<choreography::Trail> trails;
    for (Taken& taken : *batch) {
      Result<choreography::Trail> trail = observeOnBus(taken.delivery.message, hosted);
      trail ? trails.push_back(std::move(*trail))
            : observatory.warn("an observed message is passed over", trail.problem().message);
    }
    return trails;
  };
  const auto done = [&observatory = observatory_, finish](const Result<>& outcome) {
    observatory.post([finish, stored = static_cast<bool>(outcome)] { finish(stored); });
  };
  storing_ = true;
  if (!observatory_.record(batch->size() * usualObservationBytes, decode, done)) finish(false);
}

}  // namespace skald::server
