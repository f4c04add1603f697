#include "runtime/engine/flags.hpp"

#include <algorithm>

namespace skald {

std::size_t countUnanswered(const Row& row) {
  if (!row.storedParts) {
    std::size_t count = 0;
    for (const auto& [number, call] : row.instance.calls) count += call.isUndoneUnanswered() ? 1 : 0;
    return count;
  }
  std::size_t count = row.unanswered;
  const auto recount = [&](Number /*number*/, const CallRecord* was, const CallRecord* is) {
    if (is != nullptr && is->isUndoneUnanswered()) ++count;
    if (was != nullptr && was->isUndoneUnanswered()) --count;
  };
  SharedMap<Number, CallRecord>::diff(row.storedParts->calls, row.instance.calls, recount);
  return count;
}

Flags flagsOf(const Row& row) {
  const Instance& instance = row.instance;
  if (instance.run == 0) return 0;
  const Program& program = *row.versions->find(instance.version);
  const auto isManual = [&](const ActiveState& frame) { return program.states[frame.state].kind == StateKind::Manual; };
  Flags flags = 0;
  if (!instance.compensation && std::ranges::any_of(instance.active, isManual)) flags |= flag::manual;
  if (std::ranges::count(instance.deadlines, DeadlineState::Breached, &StartedDeadline::state) > 0) {
    flags |= flag::breached;
  }
  if (row.unanswered > 0) flags |= flag::unanswered;
  return flags;
}

}  // namespace skald
