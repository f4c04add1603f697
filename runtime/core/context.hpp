#pragma once

#include <cstdint>
#include <span>

#include "runtime/core/limits.hpp"
#include "runtime/core/program.hpp"

namespace skald {

/// All that a saga's code may read and ask for. It records intents: only `step` moves or rolls back.
/// This base serves code that has no instance (routes, undos, constants): each member throws `Failure`.
class Context {
 public:
  Context() = default;
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  virtual ~Context() = default;

  virtual const Value& key();
  virtual const Value& slot(SlotId slot);
  virtual Value& editSlot(SlotId slot);
  virtual Instant now();
  virtual Uuid newId();
  virtual Value meta(MetaField field);
  virtual bool inState(StateId state);
  virtual bool succeeded(MessageId command);
  virtual bool undone(MessageId command);

  virtual void publish(MessageId event, const Value& data);
  virtual void send(MessageId command, const Value& data);
  virtual void reply(MessageId reply, const Value& data);
  virtual void call(SiteId site, Value data, Value captures, const Value& limit);
  virtual void commit();

  // After one of these, the code must call `endHandler` and return at once, as must each action that it is inside.
  virtual void goTo(StateId state, const Value& reason, std::uint32_t jump);
  virtual void compensate(RollbackId rollback, const Value& reason);
  virtual void reject(const Value& reason);

  void endHandler(bool ended = true) { handlerEnded_ = ended; }
  [[nodiscard]] bool handlerEnded() const { return handlerEnded_; }

  /// Counts loop iterations and calls, and throws `Failure` past `limits::iterationsPerStep`.
  void spend(std::uint64_t iterations = 1) {
    spent_ += iterations;
    if (spent_ > limits::iterationsPerStep) failForEffort();
  }

 protected:
  void resetEffort() { spent_ = 0; }

 private:
  [[noreturn]] static void failForEffort();

  std::uint64_t spent_ = 0;
  bool handlerEnded_ = false;
};

/// Runs a function of a valid program, consuming the arguments. A `Failure` that it throws ends with the source line.
Value run(const Program& program, FunctionId function, std::span<Value> arguments, Context& context);

}  // namespace skald
