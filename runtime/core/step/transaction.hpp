#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "runtime/core/step/turn.hpp"

namespace skald::stepping {

/// The state of a turn before a step, to go back to if the step fails.
class Savepoint {
 public:
  explicit Savepoint(Turn& turn);
  Savepoint(const Savepoint&) = delete;
  Savepoint& operator=(const Savepoint&) = delete;
  ~Savepoint();

  /// Follows `move` and all that the new state does by itself, checks the result and writes the audit record.
  void complete(std::optional<Move> move, std::string_view label);
  void restore();

 private:
  void checkData() const;

  Turn& turn_;
  std::unique_ptr<Instance> instance_;  // but for its calls
  CallEdits::Mark outer_;
  const Program* program_;
  std::string_view from_;
  std::size_t effects_;
};

/// Makes one applied step out of `work`, which gives an optional move. If that fails, nothing has changed.
template <class Work>
[[nodiscard]] std::optional<Problem> transact(Turn& turn, std::string_view label, Work work) {
  Savepoint savepoint{turn};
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
