#include "runtime/server/rabbitmq/outbox_courier.hpp"

#include "runtime/server/wire/conventions.hpp"
#include "runtime/server/wire/forwarding.hpp"
#include "runtime/server/wire/outbound.hpp"

namespace skald::server {
namespace {

constexpr std::size_t mostUnconfirmed = 2048;
constexpr Duration commandLease = std::chrono::minutes{1};
constexpr std::string_view typeIsNewer = "this node has yet to load the saga that sent it";

class CommandCourier final : public OutboxCourier {
 public:
  CommandCourier(Bus& bus, const std::string& service, std::uint16_t onLane)
      : OutboxCourier{bus, service, commandLease}, config_{bus.settings.queues.at(service)}, lane_{onLane} {}

 private:
  void deliver(const Work& work) override {
    const Directory::Entry* entry = bus_.directory().named(work.command->type);
    if (entry == nullptr) return giveBackAndRest(work, typeIsNewer);
    const bool awaitsAnswer = config_.awaitsAcknowledgement || !entry->replies.empty();
    const Message command = Directory::translate(*entry, *work.command, config_.wire);
    bus_.publish(commandFor(bus_.station, config_.wire, command, config_.name, entry->replies, awaitsAnswer), lane_,
                 [this, work, awaitsAnswer](const Confirmation& outcome) { conclude(work, outcome, awaitsAnswer); });
  }

  void conclude(const Work& work, const Confirmation& outcome, bool awaitsAnswer) {
    using Kind = Confirmation::Kind;
    if (outcome.kind == Kind::Lost) return giveBack(work);
    if (outcome.kind == Kind::Unroutable || outcome.kind == Kind::Refused) return giveBackAndRest(work, outcome.detail);
    // If the store fails here, the lease runs out and the command is sent again.
    const auto whatever = [](const Result<Receipt>& /*stored*/) {};
    const Message& command = *work.command;
    if (outcome.kind == Kind::Confirmed && awaitsAnswer) {
      bus_.host.engine().accept(command, whatever);
    } else {
      Message answer{.actor = "rabbitmq", .replyTo = command.id, .attempt = command.attempt};
      if (outcome.kind == Kind::TooLarge) answer.error = CallError{outcome.detail};
      bus_.host.engine().submit(std::move(answer), {}, whatever);
    }
    finish(work);
  }

  const QueueConfig& config_;
  std::uint16_t lane_;
};

class ReplyCourier final : public OutboxCourier {
 public:
  explicit ReplyCourier(Bus& bus) : OutboxCourier{bus, std::string{repliesQueue}, Duration{}} {}

 private:
  void deliver(const Work& work) override {
    const Message& answer = *work.command;
    const ReturnAddress request = ReturnAddress::load(answer.returnAddress);
    if (answer.error) return send(work, faultFor(bus_.station, request, answer, {"rejected", answer.error->message}));
    if (answer.type.empty()) return send(work, acknowledgement(request, answer));
    const Directory::Entry* entry = bus_.directory().named(answer.type);
    if (entry == nullptr) return giveBackAndRest(work, typeIsNewer);
    send(work, replyFor(bus_.station, request, Directory::translate(*entry, answer, request.wire), entry->exchange));
  }

  /// An NServiceBus endpoint would fail on a type that it does not know.
  std::optional<Publication> acknowledgement(const ReturnAddress& request, Message answer) {
    if (request.responseAddress.empty() || request.wire == BusWire::NServiceBus) return std::nullopt;
    answer.type = acknowledgementType;
    return replyFor(bus_.station, request, std::move(answer), {});
  }

  void send(const Work& work, const std::optional<Publication>& reply) {
    if (!reply) return settle(work);
    bus_.publish(*reply, lane::replies, [this, work, reply, wasAlone = holdsOnlyOne()](const Confirmation& outcome) {
      using Kind = Confirmation::Kind;
      if (outcome.kind == Kind::Confirmed) return settle(work);
      if (outcome.kind == Kind::Lost) return giveBack(work);
      // Among others, it may not have been the one that was refused.
      if (outcome.kind == Kind::Refused && !(wasAlone && holdsOnlyOne())) return giveBackAndRest(work, outcome.detail);
      giveUp(work, *reply, outcome);
    });
  }

  /// One requester that cannot be reached must not hold up the replies to all others.
  void giveUp(const Work& work, const Publication& reply, const Confirmation& outcome) {
    const Message& answer = *work.command;
    ReturnAddress request = ReturnAddress::load(answer.returnAddress);
    bus_.log().writeSome(
        LogLevel::Warning, "reply not delivered",
        {{"saga", answer.saga}, {"key", answer.key}, {"messageId", request.messageId}, {"detail", outcome.detail}});
    if (outcome.kind == Confirmation::Kind::TooLarge) {
      const auto fault = faultFor(bus_.station, request, answer, {"too_large", outcome.detail});
      return fault ? bus_.notify(*fault, [this, work] { settle(work); }) : settle(work);
    }
    if (BusAddress::parse(request.responseAddress).isTemporary) return settle(work);
    const Instant now = systemTime();
    bus_.forward(errorCopy(bus_.station, {reply.message, reply.message.messageId, answer.type, now},
                           {"reply_not_delivered", outcome.detail}, bus_.settings.rabbitMq.errorQueue, now),
                 [this, work] { settle(work); });
  }

  /// If the store fails here, the engine hands out the answer again.
  void settle(const Work& work) {
    bus_.host.engine().settleReply(*work.command, [](const Result<>& /*removed*/) {});
    finish(work);
  }
};

}  // namespace

void OutboxCourier::proceed() {
  Engine& engine = bus_.host.engine();
  const std::size_t window = trouble_.empty() ? mostUnconfirmed : 1;
  if (stopped_ || resting_ || !bus_.canPublish()) {
    if (poll_) engine.cancel(*poll_);
    return;
  }
  if (poll_ || held_.size() >= window) return;
  const WorkRequest request{.services = {queue_},
                            .max = window - held_.size(),
                            .wait = std::chrono::hours{1},
                            .lease = lease_,
                            .pushes = true};
  poll_ = engine.requestWork(request, [this](const Result<std::vector<Work>>& taken) { take(taken.value()); });
}

void OutboxCourier::take(const std::vector<Work>& taken) {
  for (const Work& work : taken) held_.insert(work.command);
  for (const Work& work : taken) stopped_ || resting_ || !bus_.canPublish() ? giveBack(work) : deliver(work);
  poll_.reset();
  if (lease_ > Duration{} && !held_.empty() && !keepingLeases_) keepLeases();
  proceed();
}

/// A broker that is blocked confirms nothing for as long as its alarm lasts.
void OutboxCourier::keepLeases() {
  keepingLeases_ = true;
  bus_.after(lease_ / 4, [this] {
    keepingLeases_ = false;
    for (const MessagePointer& command : held_) bus_.host.engine().extend(command->id, lease_);
    if (!held_.empty()) keepLeases();
  });
}

void OutboxCourier::finish(const Work& work) {
  held_.erase(held_.find(work.command));
  if (!resting_) trouble_.clear();
  proceed();
}

void OutboxCourier::giveBack(const Work& work) {
  held_.erase(held_.find(work.command));
  bus_.host.engine().giveBack(work);
  proceed();
}

void OutboxCourier::giveBackAndRest(const Work& work, std::string_view why) {
  if (std::exchange(trouble_, why) != why) {
    bus_.log().writeSome(LogLevel::Warning, "messages wait for the broker", {{"service", queue_}, {"detail", why}});
  }
  if (!std::exchange(resting_, true)) {
    bus_.after(Bus::pauseAfterRefusal, [this] {
      resting_ = false;
      proceed();
    });
  }
  giveBack(work);
}

std::unique_ptr<OutboxCourier> commandCourier(Bus& bus, const std::string& service, std::uint16_t onLane) {
  return std::make_unique<CommandCourier>(bus, service, onLane);
}

std::unique_ptr<OutboxCourier> replyCourier(Bus& bus) { return std::make_unique<ReplyCourier>(bus); }

}  // namespace skald::server
