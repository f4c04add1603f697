#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "runtime/choreography/steps.hpp"

namespace skald::choreography {
namespace {

class Judge {
 public:
  Judge(Run& run, Membership& membership, std::size_t declaration, Instant now)
      : run_{run}, membership_{membership}, declared_{membership.declarations()[declaration]}, now_{now} {}

  void judge() {
    findGaps();
    handlersReport_ = std::ranges::any_of(
        run_.steps, [](const Step& step) { return step.status == Step::Status::Handled && !step.attempts.empty(); });
    // An application may have several consumers for one reaction.
    std::map<std::pair<std::size_t, std::size_t>, std::vector<std::size_t>> reactions;
    for (std::size_t index = 0; index < run_.steps.size(); ++index) {
      const Step& step = run_.steps[index];
      if (step.reaction) reactions[{step.message, *step.reaction}].push_back(index);
      judgeStep(index);
    }
    for (const auto& [place, steps] : reactions) judgeReaction(declared_.reactions[place.second], steps);

    RunSummary& summary = run_.summary;
    std::ranges::sort(run_.findings, {},
                      [](const Finding& one) { return std::tie(one.kind, one.step, one.messageId, one.text); });
    for (const Finding& finding : run_.findings) summary.findings |= bitOf(finding.kind);
    if (failed_) {
      summary.status = RunStatus::Failed;
    } else if ((summary.findings & bitOf(FindingKind::Overdue)) != 0) {
      summary.status = RunStatus::Overdue;
    } else if (hasEnded() && !open_) {
      summary.status = RunStatus::Completed;
    }
  }

 private:
  [[nodiscard]] bool hasEnded() const { return !run_.summary.outcome.empty(); }
  [[nodiscard]] const RunMessage& triggerOf(const Step& step) const { return run_.messages[step.message]; }

  void report(FindingKind kind, std::size_t index, std::string_view text) {
    const Step& step = run_.steps[index];
    const std::string who = step.application.empty() ? "an unknown application" : step.application;
    run_.findings.push_back({kind, index, step.application, triggerOf(step).trail.id, fmt::format("{} {}", who, text)});
  }

  void findGaps() {
    for (const RunMessage& message : run_.messages) {
      if (message.link != Link::Key && message.link != Link::None) continue;
      const Trail& trail = message.trail;
      const bool lacksCause = !trail.cause.empty() && membership_.evidence().find(trail.cause) == nullptr;
      if (message.emittedBy && !lacksCause) continue;
      if (!message.emittedBy && message.type) markWhatLeadsTo(*message.type);
      run_.findings.push_back(
          {FindingKind::MissingEvidence, std::nullopt, trail.sender, trail.id,
           lacksCause ? fmt::format("{} was caused by message {}, which was not observed", trail.type, trail.cause)
                      : fmt::format("what led to {} was not observed", trail.type)});
    }
  }

  void markWhatLeadsTo(TypeIndex type) {
    if (!beforeGap_.insert(type).second) return;
    for (const Reaction& reaction : declared_.reactions) {
      if (!reaction.emits(type)) continue;
      for (const TypeIndex trigger : reaction.triggers) markWhatLeadsTo(trigger);
    }
  }

  /// Whether any choreography has this application react to that message, and emit `effect` if one is given.
  [[nodiscard]] bool isDeclaredAnywhere(const Step& step, const std::string& effect = {}) const {
    const Trail& observed = *membership_.evidence().find(triggerOf(step).trail.id);
    for (const auto& [index, trigger] : membership_.meaningsOf(observed.type)) {
      const Declaration& other = membership_.declarations()[index];
      const auto outcome = effect.empty() ? std::nullopt : other.typeCalled(effect);
      for (const Reaction& reaction : other.reactions) {
        if (!reaction.isTriggeredBy(trigger) || !reaction.isMadeBy(step.application)) continue;
        if (effect.empty() || (outcome && reaction.emits(*outcome))) return true;
      }
    }
    return false;
  }

  void judgeStep(std::size_t index) {
    const Step& step = run_.steps[index];
    const RunMessage& trigger = triggerOf(step);
    const bool isRequired = step.reaction && !declared_.reactions[*step.reaction].optional;
    if (step.status == Step::Status::Failed) {
      const Attempt& last = *step.decisiveAttempt();
      const std::string& why = last.errorText.empty() ? last.errorType : last.errorText;
      report(FindingKind::Failure, index,
             fmt::format("failed to handle {}{}{}", trigger.trail.type, why.empty() ? "" : ": ", why));
      failed_ = failed_ || isRequired;
    }
    open_ = open_ || (isRequired && step.status == Step::Status::Retrying);
    if (!trigger.type) return;
    if (step.reaction && step.attempts.empty() && !step.emitted.empty() && handlersReport_) {
      report(FindingKind::MissingEvidence, index,
             fmt::format("did not report handling {}; only what came of it was seen", trigger.trail.type));
    }
    if (!step.reaction && !step.application.empty()) {
      if (isDeclaredAnywhere(step)) return;
      return report(FindingKind::UndeclaredReaction, index,
                    fmt::format("reacted to {}, which is not declared", trigger.trail.type));
    }
    for (const Emitted& one : step.emitted) {
      if (one.declared || isDeclaredAnywhere(step, one.message.trail.type)) continue;
      report(FindingKind::UndeclaredMessage, index,
             fmt::format("emitted {} on {}, which is not declared", one.message.trail.type, trigger.trail.type));
    }
  }

  /// When each declared outcome was first emitted.
  [[nodiscard]] std::map<TypeIndex, Instant> outcomesOf(const std::vector<std::size_t>& steps) const {
    std::map<TypeIndex, Instant> seen;
    for (const std::size_t index : steps) {
      for (const Emitted& one : run_.steps[index].emitted) {
        if (!one.declared || !one.message.type) continue;
        Instant& first = seen.try_emplace(*one.message.type, never).first->second;
        first = std::min(first, one.message.trail.time());
      }
    }
    return seen;
  }

  /// When the reaction had done all that it should; `never` if it has not.
  [[nodiscard]] Instant doneAt(const Reaction& reaction, const std::vector<std::size_t>& steps,
                               const std::map<TypeIndex, Instant>& seen) const {
    std::vector<Instant> times;
    times.reserve(reaction.outcomes.size());
    for (const TypeIndex outcome : reaction.outcomes)
      times.push_back(seen.contains(outcome) ? seen.at(outcome) : never);
    if (!times.empty()) return reaction.allOutcomes ? std::ranges::max(times) : std::ranges::min(times);
    Instant first = never;
    for (const std::size_t index : steps) {
      const Step& step = run_.steps[index];
      if (step.status != Step::Status::Handled) continue;
      const Attempt* attempt = step.decisiveAttempt();
      const bool isTimed = attempt != nullptr && attempt->endedAt != never;
      first = std::min(first, isTimed ? attempt->endedAt : triggerOf(step).trail.time());
    }
    return first;
  }

  void judgeReaction(const Reaction& reaction, const std::vector<std::size_t>& steps) {
    const std::size_t index = steps.front();
    Step& step = run_.steps[index];
    const Trail& trigger = triggerOf(step).trail;
    const std::map<TypeIndex, Instant> seen = outcomesOf(steps);
    if (!reaction.allOutcomes && seen.size() > 1) {
      report(FindingKind::UndeclaredMessage, index,
             fmt::format("emitted more than one of {}", fmt::join(declared_.namesOf(reaction.outcomes), " | ")));
    }
    const Instant due = reaction.within ? std::min(trigger.time() + *reaction.within, latestInstant) : never;
    if (const Instant done = doneAt(reaction, steps, seen); done != never) {
      if (done <= due) return;
      return report(FindingKind::Late, index,
                    fmt::format("took {} to react to {}, but has {}", formatDuration(done - trigger.time()),
                                trigger.type, formatDuration(due - trigger.time())));
    }
    std::ranges::copy_if(reaction.outcomes, std::back_inserter(step.awaiting),
                         [&](TypeIndex outcome) { return !seen.contains(outcome); });
    const auto hasFailed = [&](std::size_t one) { return run_.steps[one].status == Step::Status::Failed; };
    if (std::ranges::any_of(steps, hasFailed)) return;
    reaction.optional ? judgeOptional(index, due) : judgeUnfinished(reaction, index, due);
  }

  void judgeOptional(std::size_t index, Instant due) {
    Step& step = run_.steps[index];
    if (step.status != Step::Status::Awaited) return;
    if (!hasEnded() && now_ < due) {
      run_.summary.reviewAt = std::min(run_.summary.reviewAt, due);
      return;
    }
    step.status = Step::Status::Quiet;
    report(FindingKind::QuietOptional, index,
           fmt::format("is optional, and was not seen to react to {}", triggerOf(step).trail.type));
  }

  void judgeUnfinished(const Reaction& reaction, std::size_t index, Instant due) {
    Step& step = run_.steps[index];
    const bool isUnseen = step.status == Step::Status::Awaited;
    const std::string& trigger = triggerOf(step).trail.type;
    const std::string duty =
        step.awaiting.empty()
            ? fmt::format("handle {}", trigger)
            : fmt::format("emit {} on {}",
                          fmt::join(declared_.namesOf(step.awaiting), reaction.allOutcomes ? " and " : " or "),
                          trigger);
    // What came of it was seen, so it did happen.
    const bool isGap = std::ranges::any_of(step.awaiting, [&](TypeIndex type) { return beforeGap_.contains(type); });
    if (isGap || (hasEnded() && due == never && step.status != Step::Status::Retrying)) {
      if (isUnseen) step.status = Step::Status::Missing;
      return report(FindingKind::MissingEvidence, index, "was not seen to " + duty);
    }
    open_ = true;
    step.dueAt = due;
    run_.summary.dueAt = std::min(run_.summary.dueAt, due);
    if (now_ < due) {
      run_.summary.reviewAt = std::min(run_.summary.reviewAt, due);
      return;
    }
    step.overdue = true;
    if (isUnseen) step.status = Step::Status::Overdue;
    report(FindingKind::Overdue, index,
           fmt::format("was not seen to {} within {}", duty, formatDuration(reaction.within.value_or(Duration{}))));
  }

  Run& run_;
  Membership& membership_;
  const Declaration& declared_;
  Instant now_;
  std::set<TypeIndex> beforeGap_;  // types that lead to a message whose origin was not observed
  bool handlersReport_ = false;    // a tap sees no handler, which is no gap
  bool failed_ = false;
  bool open_ = false;
};

}  // namespace

void judge(Run& run, Membership& membership, std::size_t declaration, Instant now) {
  Judge{run, membership, declaration, now}.judge();
}

}  // namespace skald::choreography
