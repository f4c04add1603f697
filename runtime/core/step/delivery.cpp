#include "runtime/core/step/delivery.hpp"

#include <algorithm>

#include "runtime/core/mix.hpp"

namespace skald::stepping {
namespace {

constexpr std::size_t failuresKept = 32;
constexpr Duration undoPatience = std::chrono::days{1};  // for each attempt, if its policy has no `within`
constexpr Duration longestBackoff = std::chrono::days{365};

const RetryPolicy& policyOf(const Turn& turn, const CallRecord& call) {
  const Program& program = turn.programOf(call);
  if (call.role == CallRole::Send) return program.messages[call.command].sendPolicy;
  const CallSite& site = program.sites[call.site];
  return call.role == CallRole::Undo ? site.undo->policy : site.policy;
}

Duration timesPerMille(Duration duration, std::uint64_t perMille) {
  const Decimal::Coefficient product = Decimal::Coefficient{duration.count()} * perMille / 1000;
  return Duration{static_cast<std::int64_t>(std::min<Decimal::Coefficient>(product, longestBackoff.count()))};
}

/// Jitter only shortens the wait, so `max` is a true bound and a test that advances by `backoff` sees the retry.
std::optional<Duration> retryDelay(const RetryPolicy& policy, std::uint32_t retries, std::uint64_t randomBits) {
  if (retries < policy.immediate) return Duration{};
  const std::uint32_t delayed = retries - policy.immediate;
  if (delayed >= policy.delayed) return std::nullopt;
  const Duration cap = std::min(policy.max.value_or(longestBackoff), longestBackoff);
  Duration delay = policy.backoff;
  for (std::uint32_t round = 0; round < delayed && delay < cap; ++round) {
    const Duration longer = timesPerMille(delay, policy.factorPerMille);
    if (longer == delay) break;
    delay = longer;
  }
  delay = std::min(delay, cap);
  return delay - timesPerMille(delay, randomBits % (std::uint64_t{policy.jitterPerMille} + 1));
}

void describe(effect::Dispatch& dispatch, const Turn& turn, Number number, const CallRecord& call) {
  const Program& program = turn.programOf(call);
  dispatch.program = &program;
  dispatch.command = call.command;
  dispatch.request = call.request;
  dispatch.number = number;
  dispatch.attempt = call.attempt;
  dispatch.cause = turn.cause;
  dispatch.parent = turn.instance.ancestorAt(call.lineage);
  if (call.role != CallRole::Undo) return;
  dispatch.undoes = call.partner;
  dispatch.undoesType = program.messages[program.sites[call.site].command].wireName;
}

void setAlarm(Turn& turn, Instant& dueAt, Alarm alarm) {
  if (dueAt != never) turn.instance.alarms.erase({dueAt, alarm.kind, alarm.subject});
  dueAt = alarm.dueAt;
  if (dueAt != never) turn.instance.alarms.set(alarm, {});
}

}  // namespace

void startDelivery(Turn& turn, Number number, CallRecord& call) {
  call.madeAt = turn.now;
  call.retries = 0;
  call.faulted = false;
  deliverAgain(turn, number, call);
}

void deliverAgain(Turn& turn, Number number, CallRecord& call) {
  stopDelivery(turn, number, call);
  call.delivery = Delivery::Out;
  call.queuedAt = turn.now;
  ++call.attempt;
  if (call.role == CallRole::Undo) {
    const auto within = policyOf(turn, call).within;
    setAlarm(turn, call.expiresAt,
             {within ? call.madeAt + *within : turn.now + undoPatience, Alarm::Kind::UndoExpiry, number});
  }
  turn.decision.changed = true;
  describe(turn.emit<effect::Dispatch>(), turn, number, call);
}

void stopDelivery(Turn& turn, Number number, CallRecord& call) {
  if (call.delivery == Delivery::Out && !call.accepted) {
    turn.emit(effect::Withdraw{&turn.commandOf(call), number, call.queuedAt});
  }
  call.delivery = Delivery::Stopped;
  call.accepted = false;
  call.queuedAt = never;
  if (call.retryAt != never) setAlarm(turn, call.retryAt, {never, Alarm::Kind::Retry, number});
  if (call.expiresAt != never) setAlarm(turn, call.expiresAt, {never, Alarm::Kind::UndoExpiry, number});
}

void noteAcceptance(Turn& turn, Number number, std::uint32_t attempt) {
  const CallRecord* known = turn.instance.calls.find(number);
  if (known == nullptr || known->delivery != Delivery::Out || known->attempt != attempt || known->accepted) {
    turn.decision.outcome = Outcome::Ignored;
    return;
  }
  CallRecord& call = *editCall(turn, number);
  call.accepted = true;
  turn.emit(effect::Withdraw{&turn.commandOf(call), number, call.queuedAt});
  turn.decision.changed = true;
}

bool retryAfterFailure(Turn& turn, Number number, CallRecord& call, const CallError& error) {
  if (call.failures.size() == failuresKept) call.failures.erase(call.failures.begin() + 1);  // the first tells most
  call.failures.push_back({call.attempt, turn.now, clipped(error.message)});
  stopDelivery(turn, number, call);
  if (!error.transient) return false;

  const RetryPolicy& policy = policyOf(turn, call);
  const auto delay = retryDelay(policy, call.retries, mix(mix(turn.instance.seed, number), call.attempt));
  if (!delay || (policy.within && turn.now + *delay > call.madeAt + *policy.within)) return false;
  ++call.retries;
  if (*delay == Duration{}) {
    deliverAgain(turn, number, call);
  } else {
    call.delivery = Delivery::BackingOff;
    setAlarm(turn, call.retryAt, {turn.now + *delay, Alarm::Kind::Retry, number});
  }
  return true;
}

void giveUp(Turn& turn, Number number, CallRecord& call, Problem problem) {
  stopDelivery(turn, number, call);
  call.faulted = true;
  effect::Fault fault{.number = turn.takeNumber(), .problem = std::move(problem), .attempts = call.failures};
  describe(fault.command, turn, number, call);
  turn.emit(std::move(fault));
}

void dropIfSpent(Turn& turn, Number number) {
  const CallRecord* call = turn.instance.calls.find(number);
  if (call != nullptr && call->isSpent()) turn.calls.drop(number);
}

}  // namespace skald::stepping
