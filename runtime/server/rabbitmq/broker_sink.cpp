#include "runtime/server/rabbitmq/broker_sink.hpp"

#include "runtime/engine/effects.hpp"
#include "runtime/server/json/json_input.hpp"
#include "runtime/server/wire/outbound.hpp"

namespace skald::server {
namespace {

/// What a `Fault` event says.
struct FaultFacts {
  std::string command;
  std::string error;

  explicit FaultFacts(std::string data) {
    JsonBody json{data};
    json.read(json.content(), [&](JsonInput& root) {
      root.members([&](std::string_view name, JsonInput& value) {
        if (name == "command") command = value.text();
        if (name == "error") error = value.text();
      });
    });
  }
};

/// One attempt at some events: first it finds the commands that faults repeat, then it publishes all in order.
class EventRound : public std::enable_shared_from_this<EventRound> {
 public:
  EventRound(Bus& bus, std::span<const EventSink::Entry> events, EventSink::Done done)
      : bus_{bus}, events_{events}, done_{std::move(done)} {}

  void begin() {
    for (const auto& [cursor, event] : events_) {
      if (event.type == "Fault") findCommand(event);
    }
    bus_.after({}, [self = shared_from_this()] { self->oneFound(); });
  }

 private:
  void findCommand(const Message& fault) {
    const Catalog::Topic* topic = bus_.host.engine().catalog()->topic(FaultFacts{fault.data}.command);
    if (topic == nullptr) return;
    ++awaited_;
    const std::string id = deadLetterIdOf({fault.saga, fault.key}, {.type = topic->wireName, .id = fault.causationId});
    bus_.host.store().deadLetter(id, [self = shared_from_this(), &fault](Result<std::optional<DeadLetter>> letter) {
      if (letter && *letter) self->letters_[&fault] = std::move(**letter);
      self->oneFound();
    });
  }

  void oneFound() {
    if (--awaited_ == 0) publishAll();
  }

  void publishAll() {
    failedAt_ = events_.size();
    awaited_ = 1;
    for (std::size_t index = 0; index < failedAt_; ++index) {
      const Message& event = events_[index].second;
      const Directory::Entry* entry = bus_.directory().named(event.type);
      if (entry == nullptr) {
        note(index, {Confirmation::Kind::Refused, "this node has yet to load the saga that published it"});
      } else if (entry->publishes) {
        ++awaited_;
        bus_.publish(publicationOf(*entry, event), lane::events,
                     [self = shared_from_this(), index](const Confirmation& outcome) {
                       self->note(index, outcome);
                       self->oneSettled();
                     });
      }
    }
    oneSettled();
  }

  Publication publicationOf(const Directory::Entry& entry, const Message& event) {
    const bool hasFaultType = entry.wire == BusWire::MassTransit || entry.wire == BusWire::MyServiceBus;
    if (auto fault = event.type == "Fault" && hasFaultType ? genericFault(entry.wire, event) : std::nullopt) {
      return std::move(*fault);
    }
    return eventFor(bus_.station, entry.wire, Directory::translate(entry, event, entry.wire), entry.exchange);
  }

  /// The command has no data if its dead letter has been replayed or discarded since.
  std::optional<Publication> genericFault(BusWire wire, const Message& fault) {
    const FaultFacts facts{fault.data};
    const Catalog::Topic* topic = bus_.host.engine().catalog()->topic(facts.command);
    if (topic == nullptr) return std::nullopt;
    const Directory::Entry& command = *bus_.directory().named(topic->wireName);
    ReturnAddress failed{.wire = wire,
                         .type = command.fullName,
                         .messageId = fault.causationId,
                         .correlationId = fault.key,
                         .conversationId = fault.conversationId};
    const auto letter = letters_.find(&fault);
    if (letter == letters_.end()) return faultFor(bus_.station, failed, fault, {"permanent_failure", facts.error});
    failed.data = Directory::translate(command, letter->second.message, wire).data;
    return faultFor(bus_.station, failed, fault, letter->second.problem);
  }

  void note(std::size_t index, const Confirmation& outcome) {
    if (outcome.kind == Confirmation::Kind::Confirmed || index >= failedAt_) return;
    failedAt_ = index;
    failure_ = outcome;
  }

  void oneSettled() {
    using Kind = Confirmation::Kind;
    if (--awaited_ > 0) return;
    if (failedAt_ > 0) return done_(failedAt_, nullptr);
    if (failure_.kind == Kind::Lost) return publishAll();
    const FailedDelivery failure{{failure_.detail, failure_.kind == Kind::Refused}, failure_.detail};
    done_(1, &failure);
  }

  Bus& bus_;
  std::span<const EventSink::Entry> events_;
  EventSink::Done done_;
  std::map<const Message*, DeadLetter> letters_;
  std::size_t awaited_ = 1;
  std::size_t failedAt_ = 0;  // the first event that was not confirmed
  Confirmation failure_;
};

class BrokerSink final : public EventSink {
 public:
  explicit BrokerSink(Bus& bus) : bus_{bus} {}

  [[nodiscard]] std::size_t pageSize() const override { return 1000; }

  /// After a refusal it tries one alone, as those behind it would reach their subscribers again each time.
  void take(std::span<const Entry> events, Done done) override {
    if (isProbing_) events = events.first(1);
    auto noteOutcome = [this, offered = events.size(), done = std::move(done)](std::size_t count,
                                                                               const FailedDelivery* failure) {
      isProbing_ = failure != nullptr || count < offered;
      done(count, failure);
    };
    std::make_shared<EventRound>(bus_, events, std::move(noteOutcome))->begin();
  }

 private:
  Bus& bus_;
  bool isProbing_ = false;
};

}  // namespace

std::unique_ptr<EventSink> brokerSink(Bus& bus) { return std::make_unique<BrokerSink>(bus); }

}  // namespace skald::server
