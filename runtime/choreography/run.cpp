#include "runtime/choreography/run.hpp"

#include <algorithm>

#include "runtime/choreography/steps.hpp"

namespace skald::choreography {
namespace {

void summariseMessages(Run& run, const Declaration& declared) {
  RunSummary& summary = run.summary;
  summary.updatedAt = earliestInstant;
  const auto note = [&](Instant time) {
    if (time == never) return;
    summary.startedAt = std::min(summary.startedAt, time);
    summary.updatedAt = std::max(summary.updatedAt, time);
  };
  for (const RunMessage& message : run.messages) {
    const Trail& trail = message.trail;
    if (summary.key.empty() && message.type) summary.key = trail.key;
    if (summary.trace.empty()) summary.trace = trail.trace;
    if (message.type && declared.endsWith(*message.type)) summary.outcome = trail.type;
    note(trail.time());
    for (const Attempt& attempt : trail.attempts) {
      note(attempt.startedAt);
      note(attempt.endedAt);
    }
  }
  summary.messages = static_cast<std::uint32_t>(run.messages.size());
}

}  // namespace

const Attempt* Step::decisiveAttempt() const {
  const auto handled = std::ranges::find(attempts, Attempt::Outcome::Handled, &Attempt::outcome);
  if (handled != attempts.end()) return &*handled;
  return attempts.empty() ? nullptr : &attempts.back();
}

std::optional<Run> reconstruct(Membership& membership, std::size_t declaration, const std::string& id, Instant now) {
  const Declaration& declared = membership.declarations()[declaration];
  std::vector<const Trail*> trails = membership.messagesOf(declaration, id);
  if (trails.empty()) return std::nullopt;
  Run run{{.choreography = declared.name, .id = id}};
  if (trails.size() > mostMessages) {
    trails.pop_back();
    run.findings.push_back({.kind = FindingKind::Truncated,
                            .text = "only the first " + std::to_string(mostMessages) + " messages are shown"});
  }
  run.messages.reserve(trails.size());
  for (const Trail* trail : trails) {
    RunMessage& message = run.messages.emplace_back(RunMessage{*trail, membership.typeIn(declaration, *trail),
                                                               membership.placeIn(declaration, id, trail->id)->link});
    if (message.type) message.trail.type = declared.messages[*message.type].name;
  }
  summariseMessages(run, declared);
  traceSteps(run, membership, declaration);
  judge(run, membership, declaration, now);
  return run;
}

}  // namespace skald::choreography
