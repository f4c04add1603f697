#include <fmt/core.h>

#include <algorithm>

#include "runtime/core/json.hpp"
#include "runtime/core/step/ancestry.hpp"
#include "runtime/core/step/calls.hpp"
#include "runtime/core/step/requests.hpp"
#include "runtime/core/step/transaction.hpp"
#include "runtime/core/step/undos.hpp"

namespace skald::stepping {
namespace {

const Tally* tallyFor(const Instance& instance, MessageId command) {
  const auto found = std::ranges::find(instance.tallies, command, &Tally::command);
  return found == instance.tallies.end() ? nullptr : &*found;
}

Value headersOf(const Message* message) {
  Value headers = Value::collection(Kind::Map);
  if (message == nullptr) return headers;
  for (const auto& [name, value] : message->headers) headers.put(Value::string(name), Value::string(value));
  return headers;
}

}  // namespace

std::optional<Move> Intents::perform(FunctionId body, std::span<Value> arguments, std::size_t depth) {
  performing_ = true;
  depth_ = depth;
  loop_ = 0;
  move_.reset();
  run(*turn_.program, body, arguments, *this);
  return move_;
}

Value Intents::evaluate(FunctionId function, std::span<Value> arguments) {
  performing_ = false;
  return run(*turn_.program, function, arguments, *this);
}

void Intents::beginStep() {
  resetEffort();
  outputBytes_ = 0;
}

const Value& Intents::key() { return turn_.instance.key; }

const Value& Intents::slot(SlotId slot) {
  if (slot.index >= turn_.instance.data.size()) throw Failure{"the saga's data is read before it has started"};
  return turn_.instance.data[slot.index];
}

Value& Intents::editSlot(SlotId slot) {
  requireStatements();
  turn_.savepoint->keepData();
  return turn_.instance.data[slot.index];
}

Instant Intents::now() { return turn_.now; }

Uuid Intents::newId() { return Uuid::derive(turn_.instance.seed ^ turn_.instance.salt(), turn_.instance.idsMade++); }

Value Intents::meta(MetaField field) {
  const Message* message = turn_.cause.get();
  switch (field) {
    case MetaField::Id: return Value::string(message != nullptr ? message->id : std::string_view{});
    case MetaField::Actor: return Value::string(message != nullptr ? message->actor : std::string_view{});
    case MetaField::Time: return Value::timestamp(message != nullptr ? message->time.value_or(turn_.now) : turn_.now);
    case MetaField::Headers: break;
  }
  return headersOf(message);
}

bool Intents::inState(StateId state) {
  return std::ranges::find(turn_.instance.active, state, &ActiveState::state) != turn_.instance.active.end();
}

bool Intents::succeeded(MessageId command) {
  const Tally* tally = tallyFor(turn_.instance, command);
  return tally != nullptr && tally->succeeded;
}

bool Intents::undone(MessageId command) {
  const Tally* tally = tallyFor(turn_.instance, command);
  return tally != nullptr && tally->undone;
}

void Intents::publish(MessageId event, const Value& data) {
  admit(event, data);
  turn_.emit(effect::Publish{turn_.program, event, data, turn_.takeNumber(), turn_.cause});
}

void Intents::send(MessageId command, const Value& data) {
  admit(command, data);
  sendCommand(turn_, command, data);
}

void Intents::reply(MessageId reply, const Value& data) {
  admit(reply, data);
  replyToRequest(turn_, reply, data);
}

void Intents::call(SiteId site, Value data, Value captures, const Value& limit) {
  const CallSite& place = turn_.program->sites[site];
  admit(place.command, data);
  if (depth_ == noOwner) throw Failure{"no state is there to wait for this call"};
  if (!limit.isNone() && limit.asInt() < 1) throw Failure{fmt::format("`limit {}` lets no call out", limit.asInt())};
  if (place.loop != loop_) {
    loop_ = place.loop;
    group_ = turn_.instance.nextNumber;
  }
  CallRecord call{.role = CallRole::Call, .version = turn_.program->version, .command = place.command, .site = site};
  call.group = place.loop != 0 ? group_ : 0;
  call.limit = limit.isNone() ? 0 : static_cast<std::uint32_t>(std::min<std::int64_t>(limit.asInt(), UINT32_MAX));
  call.request = std::move(data);
  call.captures = std::move(captures);
  call.lineage = lineageOfStep(turn_);
  openCall(turn_, turn_.instance.active[depth_], std::move(call));
}

void Intents::commit() {
  requireStatements();
  forgetUndos(turn_);
}

void Intents::goTo(StateId state, const Value& reason, std::uint32_t jump) {
  moveTo(state, reason);
  turn_.trace(effect::Reached::Part::Goto, state, jump);
}

void Intents::moveTo(StateId state, const Value& reason) {
  requireStatements();
  move_ = Move{state};
  if (!reason.isNone()) turn_.reason = clipped(reason.asText());
}

void Intents::compensate(RollbackId rollback, const Value& reason) {
  const Rollback& plan = turn_.program->rollbacks[rollback];
  moveTo(plan.target, reason);
  move_->rollback = &plan;
  turn_.trace(effect::Reached::Part::Rollback, plan.target, rollback.index);
}

void Intents::reject(const Value& reason) {
  requireStatements();
  throw Refusal{reason.isNone() ? "refused by the saga" : clipped(reason.asText())};
}

void Intents::admit(MessageId message, const Value& data) {
  constexpr std::size_t envelopeBytes = 256;
  // JSON can be several times a value's weight, so only a value far below the limit goes unmeasured.
  constexpr std::size_t surelySmall = limits::messageBytes / 64;
  requireStatements();
  const MessageType& type = turn_.program->messages[message];
  outputBytes_ += data.weight() + envelopeBytes;
  if (outputBytes_ > limits::stepOutputBytes) {
    throw Failure{fmt::format("one step sends more than {} MiB", limits::stepOutputBytes / limits::mebibyte)};
  }
  if (data.weight() <= surelySmall) return;
  std::string json;
  appendJson(json, *turn_.program, type.shape, data);
  if (json.size() > limits::messageBytes) {
    throw Failure{fmt::format("`{}` would take {} bytes, and a message may take {} MiB", type.name, json.size(),
                              limits::messageBytes / limits::mebibyte)};
  }
}

void Intents::requireStatements() const {
  if (!performing_) throw Failure{"a condition or an expression tries to change something"};
}

}  // namespace skald::stepping
