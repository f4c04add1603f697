#include "runtime/server/rabbitmq/inbox.hpp"

#include <fmt/format.h>

#include "runtime/core/unicode.hpp"
#include "runtime/engine/effects.hpp"
#include "runtime/server/wire/forwarding.hpp"
#include "runtime/server/wire/outbound.hpp"

namespace skald::server {
namespace {

constexpr std::string_view brokerActor = "rabbitmq";
constexpr std::size_t mostDataInReturnAddress = 4096;
constexpr std::size_t longestReturnAddress = 4 * mostDataInReturnAddress;

bool isAcknowledgement(const Envelope& envelope) {
  const std::string_view type = envelope.message.type;
  return !envelope.requestId.empty() && (type.empty() || type.substr(type.rfind('.') + 1) == "Acknowledged");
}

}  // namespace

/// One message, from its delivery to its acknowledgement.
class Inbox::Intake : public std::enable_shared_from_this<Intake> {
 public:
  Intake(Inbox& inbox, AmqpDelivery delivery)
      : inbox_{inbox}, bus_{inbox.bus_}, ticket_{delivery.ticket}, arrived_{std::move(delivery.message)} {}

  void begin() {
    ++inbox_.unsettled_;
    arrived_.time = systemTime();
    if (isOwnEvent()) return acknowledge();
    ++bus_.counters().received;
    auto decoded = decodeEnvelope(arrived_.message);
    if (!decoded) return fail(decoded.problem());
    envelope_ = std::move(*decoded);
    arrived_.id = envelope_.wireId;
    arrived_.type = envelope_.message.type;
    envelope_.message.actor = brokerActor;
    route();
  }

 private:
  /// The sagas that hear it have had it from the outbox.
  [[nodiscard]] bool isOwnEvent() const {
    const AmqpMessage& message = arrived_.message;
    return !message.appId.empty() && !message.exchange.empty() && message.exchange != bus_.station.inbox &&
           message.appId == bus_.station.appId();
  }

  void route() {
    Message& message = envelope_.message;
    const Directory::Entry* entry = bus_.directory().wanted(envelope_.types);
    // A saga may hear the published faults of other endpoints as events. Those of its own calls are sent to it.
    const bool isEvent = entry != nullptr && envelope_.intent == Envelope::Intent::Publish;
    if (envelope_.fault && !isEvent) return takeFault(*envelope_.fault);
    if (entry == nullptr) {
      if (!isAcknowledgement(envelope_)) return skip();
      message.type.clear();
      message.replyTo = envelope_.requestId;
      return submit();
    }
    message.type = entry->topic->wireName;
    isHeard_ = entry->isHeard();
    if (entry->isCommand()) return takeCommand(*entry);
    if (entry->isAnswer()) message.replyTo = envelope_.requestId;
    // An event that sagas hear must reach them all. Any other reply has only its call to go to.
    if (message.replyTo.empty() && entry->isAnswer() && (entry->topic->kind == MessageKind::Reply || !isHeard_)) {
      message.replyTo = message.causationId;
      isGuess_ = true;
    }
    message.replyTo.empty() && !isHeard_ ? skip() : submit();
  }

  void takeFault(const Envelope::Fault& fault) {
    Message& message = envelope_.message;
    message.replyTo = envelope_.requestId.empty() ? fault.messageId : envelope_.requestId;
    message.error = fault.error;
    if (fault.error.message.empty()) message.error->message = "the service gave no reason";
    message.type.clear();
    message.data = "{}";
    message.replyTo.empty() ? passOver() : submit();
  }

  void takeCommand(const Directory::Entry& entry) {
    Message& message = envelope_.message;
    // An NServiceBus message has a reply address whether or not its sender wants a reply.
    const bool asks = envelope_.wire != BusWire::NServiceBus && !envelope_.responseAddress.empty();
    if (asks || !entry.replies.empty()) {
      ReturnAddress address = ReturnAddress::of(envelope_, arrived_.message);
      if (message.data.size() <= mostDataInReturnAddress) address.data = message.data;
      message.returnAddress = address.save();
    }
    if (message.returnAddress.size() <= longestReturnAddress) return submit();
    fail({"too_large", "its addresses and ids are too long"});
  }

  /// The prefetch bounds what is with the engine, so there is no overload to ask about.
  void submit() {
    bus_.host.engine().admit(
        std::make_shared<Message>(envelope_.message), {},
        [self = shared_from_this()](const Result<Receipt>& receipt) { self->judge(receipt); }, Misfit::Refuse);
  }

  void judge(const Result<Receipt>& receipt) {
    if (!receipt) return refused(receipt.problem());
    const bool isAnswer = !envelope_.message.replyTo.empty();
    if (receipt->outcome == Outcome::Duplicate && isSentBack(arrived_.message)) {
      std::vector<Address> refusers = receipt->refusedBy;
      if (isAnswer) refusers.push_back(receipt->instances.front().address);
      if (!refusers.empty()) return replay(std::move(refusers), receipt->error);
    }
    if (envelope_.fault && receipt->outcome == Outcome::Ignored) warnOfLateFault(receipt->instances.front().address);
    conclude(receipt->error);
  }

  /// The saga has answered a command that has a return address, also if it rejected it.
  void conclude(const std::optional<Problem>& rejection) {
    if (!rejection) return succeed();
    envelope_.message.returnAddress.empty() ? failAndTell(*rejection) : fail(*rejection);
  }

  void refused(const Problem& problem) {
    if (problem.code == "store_unavailable") {
      return bus_.after(Bus::pauseAfterRefusal, [self = shared_from_this()] { self->submit(); });
    }
    const bool isForAnother = problem.code == "unknown_call" || (isGuess_ && problem.code == "invalid_answer");
    if (!isForAnother) return failAndTell(problem);
    if (!isHeard_) return passOver();
    envelope_.message.replyTo.clear();
    isGuess_ = false;
    submit();
  }

  /// Its id has been seen, so only its dead letters get it past the duplicate check.
  void replay(std::vector<Address> refusers, std::optional<Problem> rejection) {
    const std::string id = deadLetterIdOf(refusers.back(), envelope_.message);
    auto goOn = [self = shared_from_this(), refusers = std::move(refusers),
                 rejection = std::move(rejection)](const Result<Receipt>& replayed) mutable {
      if (!replayed && replayed.problem().code == "store_unavailable") return self->refused(replayed.problem());
      if (auto problem = replayed ? replayed->error : rejection) self->replayProblem_ = std::move(problem);
      refusers.pop_back();
      refusers.empty() ? self->conclude(self->replayProblem_) : self->replay(refusers, rejection);
    };
    bus_.host.engine().replay(id, {std::string{brokerActor}, "sent back from the error queue"}, std::nullopt, goOn);
  }

  void warnOfLateFault(const Address& caller) {
    bus_.log().writeSome(LogLevel::Warning, "fault of a settled call",
                         {{"saga", caller.saga},
                          {"key", caller.key},
                          {"type", envelope_.fault->type},
                          {"messageId", envelope_.message.replyTo}});
  }

  void succeed() {
    const auto confirmation = retryConfirmation(arrived_.message, systemTime());
    confirmation ? bus_.notify(*confirmation, [self = shared_from_this()] { self->audit(); }) : audit();
  }

  void audit() {
    const std::string& queue = bus_.settings.rabbitMq.auditQueue;
    queue.empty() ? acknowledge() : moveTo(auditCopy(bus_.station, std::move(arrived_), queue, systemTime()));
  }

  /// It answers a call that is not Skald's. Whatever is published reaches every subscriber, so that is no mistake.
  void passOver() {
    if (envelope_.intent != Envelope::Intent::Publish) return skip();
    bus_.log().writeSome(LogLevel::Info, "answer for another caller",
                         {{"type", excerptOf(arrived_.type)}, {"messageId", excerptOf(arrived_.id)}});
    acknowledge();
  }

  void skip() {
    const Problem problem{"unknown_type", envelope_.message.replyTo.empty()
                                              ? fmt::format("no saga takes the type `{}`", excerptOf(arrived_.type))
                                              : "it answers no call of a saga"};
    if (envelope_.wire == BusWire::NServiceBus) return fail(problem);
    ++bus_.counters().skipped;
    bus_.log().writeSome(LogLevel::Warning, "message skipped",
                         {{"type", excerptOf(arrived_.type)}, {"messageId", excerptOf(arrived_.id)}});
    moveTo(skippedCopy(bus_.station, std::move(arrived_)));
  }

  void failAndTell(const Problem& problem) {
    ReturnAddress sender = ReturnAddress::of(envelope_, arrived_.message);
    sender.data = envelope_.message.data;
    const Message context{.time = systemTime(), .traceparent = envelope_.message.traceparent};
    const auto fault = envelope_.fault ? std::nullopt : faultFor(bus_.station, sender, context, problem);
    fault ? bus_.notify(*fault, [self = shared_from_this(), problem] { self->fail(problem); }) : fail(problem);
  }

  /// The problem may quote the payload, so only its code is logged.
  void fail(const Problem& problem) {
    ++bus_.counters().failed;
    bus_.log().writeSome(
        LogLevel::Warning, "message failed",
        {{"type", excerptOf(arrived_.type)}, {"messageId", excerptOf(arrived_.id)}, {"code", problem.code}});
    moveTo(errorCopy(bus_.station, std::move(arrived_), problem, bus_.settings.rabbitMq.errorQueue, systemTime()));
  }

  void moveTo(const Publication& copy) {
    bus_.forward(copy, [self = shared_from_this()] { self->acknowledge(); });
  }

  void acknowledge() {
    --inbox_.unsettled_;
    inbox_.consumer_->acknowledge(ticket_);
  }

  Inbox& inbox_;
  Bus& bus_;
  DeliveryTicket ticket_;
  Arrived arrived_;
  Envelope envelope_;
  bool isHeard_ = false;  // it can find an instance without a call's id
  bool isGuess_ = false;  // its `replyTo` is only the message that caused it
  std::optional<Problem> replayProblem_;
};

Inbox::Inbox(Bus& bus, LinkListener onState) : bus_{bus}, subscribedFor_{bus.directory().catalog()} {
  const RabbitMqConfig& config = bus.settings.rabbitMq;
  ConsumerOptions options{.queue = config.inbox,
                          .prefetch = config.prefetch,
                          .subscriptions = bus.directory().subscriptions(),
                          .onState = std::move(onState)};
  options.onDelivery = [this](AmqpDelivery delivery) {
    if (!stopped_) std::make_shared<Intake>(*this, std::move(delivery))->begin();
  };
  consumer_ = AmqpConsumer::open(bus.context, config.broker, std::move(options)).value();
}

void Inbox::followCatalog() {
  const Directory& directory = bus_.directory();
  if (std::exchange(subscribedFor_, directory.catalog()) != directory.catalog()) {
    consumer_->subscribe(directory.subscriptions());
  }
}

}  // namespace skald::server
