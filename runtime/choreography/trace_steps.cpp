#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "runtime/choreography/steps.hpp"

namespace skald::choreography {
namespace {

class StepTracer {
 public:
  StepTracer(Run& run, Membership& membership, std::size_t declaration)
      : run_{run},
        membership_{membership},
        index_{declaration},
        declared_{membership.declarations()[declaration]},
        steps_(run.messages.size()) {
    for (std::size_t message = 0; message < steps_.size(); ++message) positions_[idOf(message)] = message;
  }

  void trace() {
    for (std::size_t message = 0; message < steps_.size(); ++message) {
      addAttempts(message);
      addExpected(message);
      addEffects(message);
    }
    for (std::size_t message = 0; message < steps_.size(); ++message) {
      const RunMessage& loose = run_.messages[message];
      if (loose.type && (loose.link == Link::Key || loose.link == Link::None)) attachWithoutCause(message);
    }
    for (std::vector<Step>& steps : steps_) {
      std::ranges::sort(steps, {}, [](const Step& step) {
        return std::tuple{step.status == Step::Status::Awaited,
                          step.attempts.empty() ? never : step.attempts.front().startedAt, step.reaction,
                          std::tie(step.application, step.consumer)};
      });
      for (Step& step : steps) finish(std::move(step));
    }
  }

 private:
  [[nodiscard]] const std::string& idOf(std::size_t message) const { return run_.messages[message].trail.id; }

  Step& addStep(std::size_t message, const std::string& application, const std::string& consumer) {
    Step step{message, application, consumer};
    const auto trigger = run_.messages[message].type;
    for (std::size_t index = 0; index < declared_.reactions.size(); ++index) {
      const Reaction& reaction = declared_.reactions[index];
      if (!reaction.isMadeBy(application)) continue;
      step.application = reaction.service;
      if (trigger && reaction.isTriggeredBy(*trigger)) step.reaction = index;
    }
    return steps_[message].emplace_back(std::move(step));
  }

  void addAttempts(std::size_t message) {
    const Attempt* previous = nullptr;
    for (const Attempt& attempt : run_.messages[message].trail.attempts) {
      if (previous == nullptr || previous->application != attempt.application || previous->consumer != attempt.consumer)
        addStep(message, attempt.application, attempt.consumer);
      Step& step = steps_[message].back();
      step.attempts.push_back(attempt);
      step.status = static_cast<Step::Status>(step.decisiveAttempt()->outcome);
      previous = &attempt;
    }
  }

  void addExpected(std::size_t message) {
    const auto trigger = run_.messages[message].type;
    for (std::size_t index = 0; trigger && index < declared_.reactions.size(); ++index) {
      const Reaction& reaction = declared_.reactions[index];
      if (!reaction.isTriggeredBy(*trigger) || std::ranges::count(steps_[message], index, &Step::reaction) > 0)
        continue;
      steps_[message].push_back({message, reaction.service, "", index, Step::Status::Awaited});
    }
  }

  [[nodiscard]] bool isBy(const Step& step, const std::string& application) const {
    return step.application == application || Reaction{step.application}.isMadeBy(application);
  }
  [[nodiscard]] bool mayEmit(const Step& step, const RunMessage& effect) const {
    return step.reaction && effect.type && declared_.reactions[*step.reaction].emits(*effect.type);
  }

  void emit(Step& step, RunMessage effect) const {
    if (step.status == Step::Status::Awaited) {
      step.status = Step::Status::Handled;
      step.consumer = effect.trail.senderConsumer;
    }
    const bool declared = mayEmit(step, effect);
    step.emitted.push_back({std::move(effect), declared});
  }

  /// An effect that starts another run is emitted here all the same.
  [[nodiscard]] RunMessage effectCalled(const std::string& id) {
    if (const auto own = positions_.find(id); own != positions_.end()) return run_.messages[own->second];
    const Trail& trail = *membership_.evidence().find(id);
    return {trail, membership_.typeIn(index_, trail)};
  }

  void addEffects(std::size_t message) {
    for (const std::string& id : membership_.evidence().effectsOf(idOf(message))) {
      RunMessage effect = effectCalled(id);
      if (effect.link != Link::Cause) continue;
      const Trail& trail = effect.trail;
      Step* sender = nullptr;
      for (Step& step : steps_[message]) {
        const bool fits = trail.sender.empty() ? mayEmit(step, effect) : isBy(step, trail.sender);
        if (fits && (sender == nullptr || step.consumer == trail.senderConsumer)) sender = &step;
      }
      if (sender == nullptr) sender = &addStep(message, trail.sender, trail.senderConsumer);
      emit(*sender, std::move(effect));
    }
  }

  /// Takes the step that is declared to emit the message: rather one of its sender, one that still lacks it, one that
  /// came before it, and then the latest.
  void attachWithoutCause(std::size_t position) {
    const RunMessage& loose = run_.messages[position];
    const std::string& sender = loose.trail.sender;
    const bool isByService =
        std::ranges::any_of(declared_.reactions, [&](const Reaction& one) { return one.isMadeBy(sender); });
    Step* best = nullptr;
    std::pair<bool, bool> bestRank;
    for (std::size_t message = 0; message < steps_.size(); ++message) {
      if (message == position || run_.messages[message].trail.cause == loose.trail.id) continue;
      for (Step& step : steps_[message]) {
        if (!mayEmit(step, loose) || (isByService && !isBy(step, sender))) continue;
        const bool all = declared_.reactions[*step.reaction].allOutcomes;
        const bool lacksIt = std::ranges::none_of(step.emitted, [&](const Emitted& other) {
          return other.declared && (!all || other.message.type == loose.type);
        });
        const std::pair rank{lacksIt, message < position};
        if (best == nullptr || rank >= bestRank) std::tie(best, bestRank) = std::pair{&step, rank};
      }
    }
    if (best != nullptr) emit(*best, loose);
  }

  void finish(Step step) {
    std::ranges::sort(step.emitted, {}, [](const Emitted& one) { return one.message.trail.order(); });
    for (const Emitted& one : step.emitted) {
      const auto own = positions_.find(one.message.trail.id);
      if (own != positions_.end()) run_.messages[own->second].emittedBy = run_.steps.size();
    }
    run_.steps.push_back(std::move(step));
  }

  Run& run_;
  Membership& membership_;
  std::size_t index_;
  const Declaration& declared_;
  std::vector<std::vector<Step>> steps_;  // of each message
  std::unordered_map<std::string_view, std::size_t> positions_;
};

}  // namespace

void traceSteps(Run& run, Membership& membership, std::size_t declaration) {
  StepTracer{run, membership, declaration}.trace();
}

}  // namespace skald::choreography
