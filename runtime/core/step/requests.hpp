#pragma once

#include "runtime/core/step/turn.hpp"

// A saga as a service: the commands that it has been given, and their answers.

namespace skald::stepping {

void openRequest(Turn& turn, MessageId command, const Message& message);

/// A repeat of the start command under another id gets the same answer, now or when there is one.
void shareStartResponse(Turn& turn, MessageId command, const Message& message);

/// `reply`: answers the command being handled, else the oldest open one that this is a reply to, if any.
void replyToRequest(Turn& turn, MessageId reply, const Value& data);

/// Ends a step: acknowledges the commands that return nothing, and fails the others if the saga has ended.
void closeRequests(Turn& turn);

void respond(Turn& turn, const Message& command, Response response);

/// Rule 5. If `message` is an undo with nothing to reverse, this bars its call from now on and gives the reason.
[[nodiscard]] std::optional<std::string_view> barUndoneCall(Turn& turn, const Message& message);
/// Why a barred call is rejected.
[[nodiscard]] const Problem& barredCall();

}  // namespace skald::stepping
