#pragma once

#include "runtime/core/step/turn.hpp"

// Timeouts, deadlines and alarms.

namespace skald::stepping {

/// Arms a state's timers and starts its deadlines.
void startTimers(Turn& turn, StateId state);
/// Computes one timer or deadline as if it started now.
[[nodiscard]] ArmedTimer armTimer(Turn& turn, StateId state, std::uint32_t index);
[[nodiscard]] Instant dueTimeOf(Turn& turn, DeadlineId deadline);
void stopTimers(Turn& turn, StateId state);
/// Ends the deadlines that wait for `entered`, and all of them if it is final.
void meetDeadlines(Turn& turn, StateId entered);

/// Fires what is due, earliest first, up to a bound; `Instance::wakeAt` tells if more is left.
void fireDue(Turn& turn);

/// For an operator: passes over the timer or deadline whose handler failed.
void skipDueTimer(Turn& turn);
void skipDeadlineBody(Turn& turn);

}  // namespace skald::stepping
