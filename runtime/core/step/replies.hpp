#pragma once

#include "runtime/core/step/turn.hpp"

// Telling which call a reply answers, and how.

namespace skald::stepping {

/// What a reply or acknowledgement says.
struct Reply {
  bool success = true;
  std::string_view label;
  // For the state that awaits it, in the instance's version:
  std::optional<MessageId> type;  // nothing for a plain acknowledgement
  Value payload;
  // For the undo, in the version that made the call:
  Value result;
  Value position;  // in the command's `returns`
};

[[nodiscard]] Result<Reply> readReply(const Turn& turn, const CallRecord& call, const Message& message);

/// Whether any command of the saga may be answered with this message.
[[nodiscard]] bool answersACall(const Program& program, MessageId type);

/// The calls that a reply with no id could answer, at most two: those whose same-named fields are equal to its own.
/// A call that has been rejected counts only if no unanswered one fits.
[[nodiscard]] std::vector<Number> callsFitting(const Turn& turn, const Program& readBy, MessageId type,
                                               const Value& payload);

}  // namespace skald::stepping
