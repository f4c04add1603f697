#include "runtime/core/step/turn.hpp"

#include <fmt/core.h>

#include "runtime/core/migration/conversion.hpp"
#include "runtime/core/require.hpp"

namespace skald::stepping {

Turn::Turn(const Versions& all, Instance& subject, const Surroundings& world, Decision& result)
    : versions{all},
      instance{subject},
      surroundings{world},
      now{world.now},
      program{subject.run == 0 ? &all.current() : &hosted(subject.version)},
      decision{result} {}

const Program& Turn::hosted(std::uint32_t version) const {
  const Program* found = versions.find(version);
  require(found != nullptr, "the versions of an instance and its calls are hosted");
  return *found;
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

void Turn::audit(Outcome outcome, std::string_view label, std::string_view from) {
  if (outcome == Outcome::Applied) {
    ++instance.revision;
    instance.updatedAt = now;
  }
  decision.changed = true;
  auto& record = emit<effect::Audit>();
  record.revision = instance.revision;
  record.from = from;
  record.to = stateName();
  record.status = instance.status();
  record.outcome = outcome;
  record.label = label;
  record.cause = cause;
  if (!reason.empty()) record.reason = std::exchange(reason, {});
  record.parent = parent.origin ? parent : instance.ancestorAt(instance.lineage);
  record.run = noteRun();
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
