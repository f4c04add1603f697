#include "runtime/core/step/turn.hpp"

#include <fmt/core.h>

#include "runtime/core/migration/conversion.hpp"
#include "runtime/core/require.hpp"

namespace skald::stepping {

Turn::Turn(const Versions& all, Instance& subject, const Surroundings& world)
    : versions{all},
      instance{subject},
      surroundings{world},
      now{world.now},
      program{subject.run == 0 ? &all.current() : all.find(subject.version)} {
  require(program != nullptr, "an instance's version is hosted");
  decision.effects.reserve(4);
}

std::string_view Turn::stateName() const {
  return instance.run == 0 ? std::string_view{} : std::string_view{state(instance.state).name};
}

const Program& Turn::programOf(const CallRecord& call) const {
  const Program* made = call.version == program->version ? program : versions.find(call.version);
  require(made != nullptr, "a call's version is hosted");
  return *made;
}

Value Turn::requestOf(const CallRecord& call) const {
  if (call.version == program->version) return call.request;
  const Program& maker = programOf(call);
  try {
    return convertValue(call.request, shapeOf(maker, call.command),
                        shapeOf(*program, *ownMessage(maker, call.command)));
  } catch (const Failure&) {
    return {};
  }
}

void Turn::trace(effect::Reached::Part part, StateId where, std::uint32_t index) {
  if (surroundings.trace) emit(effect::Reached{program, part, where, index});
}

void Turn::audit(Outcome outcome, std::string_view label, std::string_view from) {
  if (outcome == Outcome::Applied) {
    ++instance.revision;
    instance.updatedAt = now;
  }
  decision.changed = true;
  emit(effect::Audit{instance.revision, from, stateName(), instance.status(), outcome, label, cause,
                     std::exchange(reason, {}), parent.origin ? parent : instance.ancestorAt(instance.lineage),
                     noteRun()});
}

std::optional<effect::RunChange> Turn::noteRun() {
  const bool began = std::exchange(run_, instance.run) != instance.run;
  const bool ended = !std::exchange(finished_, isFinished()) && isFinished();
  if (!began && !ended) return std::nullopt;
  return effect::RunChange{program->saga, began, instance.status(), now - instance.startedAt};
}

void Turn::refuse(Problem problem) {
  decision.outcome = Outcome::Rejected;
  decision.refused = true;
  decision.error = std::move(problem);
}

bool Turn::refuseIfStale(std::optional<std::uint64_t> expected) {
  if (!expected || *expected == instance.revision) return false;
  refuse({"stale_revision", instance.run == 0
                                ? fmt::format("there is no instance to be at revision {}", *expected)
                                : fmt::format("the instance is at revision {}, not {}", instance.revision, *expected)});
  return true;
}

std::string clipped(std::string_view text) {
  constexpr std::size_t most = 2000;
  if (text.size() <= most) return std::string{text};
  std::size_t end = most;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xc0U) == 0x80U) --end;  // not inside a character
  return std::string{text.substr(0, end)} + "…";
}

}  // namespace skald::stepping
