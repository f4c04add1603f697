#pragma once

#include <optional>
#include <vector>

#include "tools/verify/search/values.hpp"
#include "tools/verify/search/watch.hpp"

namespace skald::verify {

/// How often a counter has changed since it last had its initial value.
struct Changes {
  std::uint64_t serial = 0;
  SlotId slot;
  std::uint32_t count = 0;
};

/// A state of the search: the instances at rest, and what the way here has used of the bounds.
struct World {
  Instant now = startOfTime;
  std::vector<Subject> subjects;  ///< In order of their serials.
  MessagePointer held;            ///< A message between sagas that is on its way.
  Watch watch;
  std::vector<Changes> changes;
  std::uint32_t mishaps = 0;
  std::uint32_t messagesGiven = 0;
};

/// Something that the outside world does, and a test can say in one line.
struct Move {
  enum class Kind : std::uint8_t {
    Send,     ///< An event or a command.
    Answer,   ///< To `call`, with `message` or as a plain acknowledgement.
    Fail,     ///< `call`, for good.
    Advance,  ///< To `until`.
    Release,  ///< The held message arrives.
    Retry,    ///< An operator retries a failed undo.
    Replay,   ///< An operator replays the dead letter of `call`.
    Migrate,  ///< To the highest version.
  };

  Kind kind = Kind::Send;
  bool isMishap = false;
  std::uint32_t subject = 0;
  Number call = 0;
  const Program* program = nullptr;  ///< Of `message`.
  MessageId message;
  Value payload;
  Value actor;
  Instant until;
  /// Which of the messages between sagas that follow from it is held back, at the price of a mishap.
  std::optional<std::uint32_t> hold;
};

}  // namespace skald::verify
