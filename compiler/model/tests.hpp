#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "compiler/model/ids.hpp"

// The expressions of a test read only constants, functions and `now`; `evaluate` computes them.
namespace skald::compiler::model {

/// A field of a message, or a slot of a saga, by position.
struct FieldValue {
  std::uint32_t field = 0;
  ExprId value;
};

/// `M { some fields }`.
struct Pattern {
  MessageId message;
  std::vector<FieldValue> fields;
  std::optional<std::uint32_t> pick;  ///< `[n]`: which of the messages that fit, from 0.
};

/// `Order("o-1")`: in the version that the test last started on or migrated to, else the highest that it sees.
struct InstanceName {
  SagaId saga;
  ExprId key;
};

struct GivenMessage {
  MessageId message;
  ExprId value;
  std::optional<ExprId> actor;
  std::optional<Pattern> answers;  ///< `for Command { }`.
};
enum class CallResult : std::uint8_t { Ok, Transient, Permanent };
struct GivenResult {
  CallResult result;
  Pattern call;
};
struct GivenAgain {};
/// Keeps the next message between sagas that fits from arriving, or with `reply` the next answer to such a command.
struct Hold {
  Pattern pattern;
  bool reply = false;
};
struct Release {};
struct Advance {
  ExprId duration;
};
struct SetClock {
  ExprId time;
};

struct ExpectMessages {
  Pattern pattern;
  std::uint32_t count = 1;  ///< 0 for `no`.
  bool deadLetters = false;
};
enum class ExpectedStatus : std::uint8_t { Any, Absent, Running, Stuck, Compensating, Paused };
struct ExpectInstance {
  InstanceName instance;
  ExpectedStatus status = ExpectedStatus::Any;
  std::optional<StateId> state;  ///< It may hold other states.
  std::vector<FieldValue> data;
  bool namesVersion = false;
};
enum class ExpectedOutcome : std::uint8_t { Applied, Duplicate, Deferred, Ignored, Rejected };
struct ExpectOutcome {
  ExpectedOutcome outcome;
};

/// What `verify` looks for.
enum class Flaw : std::uint8_t { FailedStep, LeftoverEffect, RepeatedEffect, UnansweredCaller, LostMessage, DeadEnd };
inline constexpr std::array<std::string_view, 6> flawNames{"failed step",       "leftover effect", "repeated effect",
                                                           "unanswered caller", "lost message",    "dead end"};
struct ExpectNoFlaw {
  Flaw flaw;
};

enum class OperatorVerb : std::uint8_t { Retry, Skip, Pause, Resume, Terminate, Goto, Compensate, Set };
struct Operate {
  OperatorVerb verb;
  InstanceName instance;
  std::optional<StateId> target;  ///< For `Goto` and `Compensate`.
  std::vector<FieldValue> data;   ///< For `Set`.
};
/// Replays the newest dead letter that fits.
struct Replay {
  Pattern pattern;
};

/// New instances take this version.
struct StartOnVersion {
  SagaId saga;
};
struct MigrateInstances {
  SagaId to;
  std::optional<ExprId> key;  ///< Without it, all that have not finished.
};

struct TestStep {
  Span span;
  std::variant<GivenMessage, GivenResult, GivenAgain, Advance, SetClock, ExpectMessages, ExpectInstance, ExpectOutcome,
               Operate, Replay, StartOnVersion, MigrateInstances, Hold, Release, ExpectNoFlaw>
      node;
};

/// It runs with the `File::sagas` of `span.file`.
struct Test {
  std::string name;
  Span span;
  std::vector<TestStep> steps;
};

}  // namespace skald::compiler::model
