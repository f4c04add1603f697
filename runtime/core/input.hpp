#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "runtime/core/call.hpp"

namespace skald {

/// A message that correlated with the instance.
struct Arrival {
  MessagePointer message;
  // What routing has decoded already, to save doing it again if the instance runs this version.
  const Program* decodedBy = nullptr;
  MessageId type;
  Value payload;

  bool replayed = false;      // a dead letter, which gets past its marker
  Instant heldUntil = never;  // of one that a waiting room passes on
};

/// A message whose `replyTo` is the id of one of the instance's calls.
struct Answer {
  MessagePointer message;
  Number call = 0;
  bool replayed = false;
  bool onlyAccepts = false;  // the service has the message's `attempt`, and its real answer is still to come
};

/// Time has passed.
struct Wake {};

/// The dead letter of a call is replayed.
struct Resume {
  Number call = 0;
  std::string actor;
};

/// What an operator does to an instance.
struct Repair {
  enum class Action : std::uint8_t {
    Retry,  // what it is stuck on
    Skip,   // likewise
    Pause,
    Resume,
    Move,        // to `state`, as `goto` would
    Compensate,  // to `state`
    Edit,
    Terminate,  // end as failed where it is, running no code and no undo
    Erase,      // the data and payloads of a finished instance
  };
  /// What `Erase` gives up waiting for. It always waits for commands that are being delivered.
  enum class Waive : std::uint8_t { Nothing, Answers, AnswersAndHeldMessages };

  Action action = Action::Retry;
  std::string state;
  std::vector<std::pair<std::string, std::string>> fields;  // for `Edit`: names and JSON
  std::string actor;
  std::string reason;
  std::optional<std::uint64_t> revision;  // refused unless the instance is at this one
  Waive waive = Waive::Nothing;
  bool dryRun = false;  // the engine only says what would happen
};

/// Moves the instance to a higher version, through any that lie on the way. The outcome is `Applied`, `Deferred` while
/// it compensates, or `Duplicate` if it is there already. One that cannot move is refused, and stays as it is.
struct Migrate {
  std::uint32_t to = 0;
  std::string actor;
};

using Input = std::variant<Arrival, Answer, Wake, Resume, Repair, Migrate>;

}  // namespace skald
