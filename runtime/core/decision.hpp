#pragma once

#include <boost/container/small_vector.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "runtime/core/instance.hpp"

namespace skald {

/// What a step asks of the engine. Pointers and views refer to programs, or to literals.
namespace effect {

/// Put a command in the outbox.
struct Dispatch {
  const Program* program = nullptr;
  MessageId command;
  Value request;
  Number number = 0;
  std::uint32_t attempt = 0;
  Number undoes = 0;
  std::string_view undoesType;
  MessagePointer cause;
  Ancestor parent;  // the step that made the call
};

/// Take it out again.
struct Withdraw {
  const MessageType* command = nullptr;
  Number number = 0;
  Instant queuedAt;
};

struct Publish {
  const Program* program = nullptr;
  MessageId event;
  Value data;
  Number number = 0;
  MessagePointer cause;
};

/// Answer the caller of a command.
struct Respond {
  std::string requestId;
  Response response;
  Number number = 0;  // 0 unless the caller is a saga or has a return address
  std::string returnAddress;
};

/// A command failed for good: publish a `Fault` event under `number`, and keep the command as a dead letter.
struct Fault {
  Dispatch command;
  Number number = 0;
  Problem problem;
  std::vector<Attempt> attempts;
};

/// Keep a message as a dead letter.
struct Bury {
  MessagePointer message;
  Problem problem;
};

/// A step began a run, ended one, or both.
struct RunChange {
  std::string_view saga;
  bool began = false;
  Status status = Status::Running;
  Duration age{};
};

struct Audit {
  std::uint64_t revision = 0;
  std::string_view from;
  std::string_view to;
  Status status = Status::Absent;
  Outcome outcome = Outcome::Applied;
  std::string_view label;  // what happened, unless it is just the arrival of `cause`
  MessagePointer cause;
  std::string reason;
  Ancestor parent;
  std::optional<RunChange> run;
};

struct Breach {
  std::string_view deadline;
  Instant dueAt;
  TraceId trace;
};

/// A part of the program ran. Recorded only when tracing.
struct Reached {
  enum class Part : std::uint8_t {
    State,      // `state` was entered
    Item,       // item `index` of `state` was chosen
    Start,      // `starts[index]`
    Timer,      // timer `index` of `state`
    Deadline,   // `deadlines[index]` was breached
    Goto,       // the `goto` with the number `index` went to `state`
    Rollback,   // `rollbacks[index]` began
    Otherwise,  // a compensation took its `else` to `state`
    Undo,       // the undo of `sites[index]` was sent
  };

  const Program* program = nullptr;
  Part part = Part::State;
  StateId state;
  std::uint32_t index = 0;
};

}  // namespace effect

using Effect = std::variant<effect::Dispatch, effect::Withdraw, effect::Publish, effect::Respond, effect::Fault,
                            effect::Bury, effect::Audit, effect::Breach, effect::Reached>;

using Effects = boost::container::small_vector<Effect, 4>;

struct Decision {
  Outcome outcome = Outcome::Applied;
  std::optional<Problem> error;   // why it was rejected
  bool refused = false;           // rejected with no record, since the sender is to correct or repeat it
  bool changed = false;           // the instance must be stored
  std::optional<Marker> earlier;  // for a repeated message id
  Effects effects;                // release these once the instance is stored with them
};

}  // namespace skald
