#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "runtime/core/step/turn.hpp"

namespace skald::stepping {

/// What a step may change. Saga code reaches an instance's `Progress`, data, calls and markers.
enum class Reach : std::uint8_t { SagaCode, Everything };

/// The state of a turn before a step, to go back to if the step fails. Savepoints do not nest.
class Savepoint {
 public:
  Savepoint(Turn& turn, Reach reach);
  Savepoint(const Savepoint&) = delete;
  Savepoint& operator=(const Savepoint&) = delete;
  ~Savepoint();

  // Most steps change neither the data nor the markers, so these must come before a change.
  void keepData() {
    if (!std::exchange(hasData_, true)) before_.data = turn_.instance.data;
  }
  void keepMarkers() {
    if (!std::exchange(hasMarkers_, true)) before_.markers = turn_.instance.markers;
  }

  /// Follows `move` and all that the new state does by itself, checks the result and writes the audit record.
  void complete(std::optional<Move> move, std::string_view label);
  void restore();

 private:
  void checkData() const;

  Turn& turn_;
  Instance& before_;  // as far as it has been kept, and never its calls
  const bool hasEverything_;
  bool hasData_ = hasEverything_;
  bool hasMarkers_ = hasEverything_;
  const bool wasLive_ = isLive(turn_.instance.status());
  const Program* const program_ = turn_.program;
  const std::string_view from_ = turn_.stateName();
  const std::size_t effects_ = turn_.decision.effects.size();
};

/// Makes one applied step out of `work`, which gives an optional move. If that fails, nothing has changed.
template <Reach reach = Reach::SagaCode, class Work>
[[nodiscard]] std::optional<Problem> transact(Turn& turn, std::string_view label, Work work) {
  Savepoint savepoint{turn, reach};
  try {
    savepoint.complete(work(), label);
    return std::nullopt;
  } catch (const Failure& failure) {
    savepoint.restore();
    return Problem{"step_failed", clipped(failure.what())};
  } catch (const Refusal& refusal) {
    savepoint.restore();
    return Problem{"rejected_by_saga", refusal.reason};
  }
}

/// What an instance can be stuck on.
namespace trouble {
inline constexpr std::string_view undo = "undo_failed";
inline constexpr std::string_view afterUndos = "compensation_failed";
inline constexpr std::string_view timer = "timer_failed";
inline constexpr std::string_view deadline = "deadline_failed";
inline constexpr std::string_view fault = "fault_handler_failed";
}  // namespace trouble

/// For a step that has no sender to refuse: the instance waits for an operator.
void becomeStuck(Turn& turn, std::string_view code, std::string_view label, const Problem& cause);

}  // namespace skald::stepping
