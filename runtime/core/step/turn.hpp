#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/core/context.hpp"
#include "runtime/core/failure.hpp"
#include "runtime/core/step.hpp"
#include "runtime/core/step/call_edits.hpp"

namespace skald::stepping {

class Savepoint;
struct Turn;

/// Where a piece of code asked to go: straight to `target`, or there through `rollback`.
struct Move {
  StateId target;
  const Rollback* rollback = nullptr;
};

/// Thrown to roll a step back on the saga's own `reject`.
struct Refusal {
  std::string reason;
};

/// The context that a saga's code runs in.
class Intents final : public Context {
 public:
  /// For code that belongs to no state that could wait for a call.
  static constexpr std::size_t noOwner = SIZE_MAX;

  explicit Intents(Turn& turn) : turn_{turn} {}

  /// Runs statements of the active state at `depth`.
  std::optional<Move> perform(FunctionId body, std::span<Value> arguments, std::size_t depth);
  Value evaluate(FunctionId function, std::span<Value> arguments = {});
  void beginStep();

  const Value& key() override;
  const Value& slot(SlotId slot) override;
  Value& editSlot(SlotId slot) override;
  Instant now() override;
  Uuid newId() override;
  Value meta(MetaField field) override;
  bool inState(StateId state) override;
  bool succeeded(MessageId command) override;
  bool undone(MessageId command) override;
  void publish(MessageId event, const Value& data) override;
  void send(MessageId command, const Value& data) override;
  void reply(MessageId reply, const Value& data) override;
  void call(SiteId site, Value data, Value captures, const Value& limit) override;
  void commit() override;
  void goTo(StateId state, const Value& reason, std::uint32_t jump) override;
  void compensate(RollbackId rollback, const Value& reason) override;
  void reject(const Value& reason) override;

 private:
  void admit(MessageId message, const Value& data);
  void moveTo(StateId state, const Value& reason);
  void requireStatements() const;

  Turn& turn_;
  bool performing_ = false;
  std::size_t depth_ = noOwner;
  std::optional<Move> move_;
  std::uint32_t loop_ = 0;
  Number group_ = 0;
  std::size_t outputBytes_ = 0;
};

/// One call of `step`: the input's own step, and those that follow from it.
struct Turn {
  Turn(const Versions& all, Instance& subject, const Surroundings& world, Decision& result);

  const Versions& versions;
  Instance& instance;
  const Surroundings& surroundings;
  const Instant now;
  const Program* program;  // the instance's version, or the current one while it is absent
  Decision& decision;
  Intents intents{*this};
  CallEdits calls{instance};

  // Of the step under way:
  Savepoint* savepoint = nullptr;  // while it can fail
  MessagePointer cause;
  Ancestor parent;  // `beginCause` sets both
  std::string reason;
  std::uint32_t transitions = 0;

  [[nodiscard]] const State& state(StateId id) const { return program->states[id]; }
  [[nodiscard]] std::string_view stateName() const {
    return instance.run == 0 ? std::string_view{} : std::string_view{state(instance.state).name};
  }
  [[nodiscard]] bool isFinished() const { return skald::isFinished(instance.status()); }
  [[nodiscard]] const Program& programOf(const CallRecord& call) const {
    return call.version == program->version ? *program : hosted(call.version);
  }
  [[nodiscard]] const MessageType& commandOf(const CallRecord& call) const {
    return programOf(call).messages[call.command];
  }
  /// A message of any version as the instance's own knows it, if it does.
  [[nodiscard]] std::optional<MessageId> ownMessage(const Program& version, MessageId message) const {
    return &version == program ? message : program->messageNamed(version.messages[message].wireName);
  }
  /// An open call's command in the shape of the instance's version, or `none` if it no longer fits that.
  [[nodiscard]] Value requestOf(const CallRecord& call) const;

  template <class Kind>
  void emit(Kind&& effect) {
    decision.effects.emplace_back(std::forward<Kind>(effect));
  }
  /// One to be filled in before the next is emitted.
  template <class Kind>
  Kind& emit() {
    return std::get<Kind>(decision.effects.emplace_back(std::in_place_type<Kind>));
  }
  void trace(effect::Reached::Part part, StateId where, std::uint32_t index = 0) {
    if (surroundings.trace) emit(effect::Reached{program, part, where, index});
  }
  /// Writes the audit record of a step, using up `reason`. An applied step takes the next revision.
  void audit(Outcome outcome, std::string_view label, std::string_view from);
  void audit(Outcome outcome, std::string_view label = {}) { audit(outcome, label, stateName()); }
  /// Turns the input away with no record.
  void refuse(Problem problem);
  /// Refuses the input if it expects another revision.
  [[nodiscard]] bool refuseIfStale(std::optional<std::uint64_t> expected);
  Number takeNumber() { return instance.nextNumber++; }

 private:
  [[nodiscard]] const Program& hosted(std::uint32_t version) const;
  std::optional<effect::RunChange> noteRun();

  // As of the last audit record:
  std::uint32_t run_ = instance.run;
  bool finished_ = isFinished();
};

/// Cuts text that comes from outside to a size that is fit to keep.
[[nodiscard]] std::string clipped(std::string_view text);

}  // namespace skald::stepping
