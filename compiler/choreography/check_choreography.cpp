#include "compiler/choreography/check_choreography.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

namespace skald::compiler {
namespace {

class ReactionChecker {
 public:
  ReactionChecker(const model::Model& model, const model::Choreography& source, Diagnostics& diagnostics)
      : model_{model}, source_{source}, diagnostics_{diagnostics} {
    for (const model::Reaction& reaction : source.reactions) {
      for (const Mention& trigger : reaction.triggers) reactionsTo_[trigger.id].push_back({&reaction, trigger.span});
    }
  }

  void check() {
    Types occurring;
    for (const Mention& start : source_.starts) {
      checkKey(start);
      checkTaken(start, true);
      occurring.insert(start.id);
      occurring.insert(after(start.id).begin(), after(start.id).end());
    }
    for (const model::Reaction& reaction : source_.reactions) {
      for (const Mention& trigger : reaction.triggers) {
        if (!occurring.contains(trigger.id)) refuseUntriggered(reaction, trigger);
      }
      for (const Mention& outcome : reaction.outcomes) checkTaken(outcome, !reaction.optional && !reaction.allOutcomes);
    }
    for (const Mention& end : source_.ends) {
      if (occurring.contains(end.id) || isEmitted(end.id)) continue;
      report(Code::EndNeverComes, end.span,
             fmt::format("`{}` ends with `{}`, which nobody emits", source_.name, nameOf(end.id)))
          .help = "add it to what a reaction `publishes`, or take it out of `ends with`";
    }
    checkOwners();
    checkCycles();
  }

 private:
  using Mention = model::Use<model::MessageId>;
  using Types = std::set<model::MessageId>;
  struct Taker {
    const model::Reaction* reaction;
    Span trigger;
  };

  [[nodiscard]] const std::string& nameOf(model::MessageId id) const { return model_.messages[id].name; }
  [[nodiscard]] static bool mentions(const std::vector<Mention>& all, model::MessageId id) {
    return std::ranges::find(all, id, &Mention::id) != all.end();
  }
  [[nodiscard]] bool isEmitted(model::MessageId id) const {
    return std::ranges::any_of(source_.reactions, [&](const auto& one) { return mentions(one.outcomes, id); });
  }
  Diagnostic& report(Code code, Span span, std::string message) {
    return diagnostics_.emplace_back(Diagnostic{code, span, std::move(message)});
  }

  /// All that can follow from a message, at any distance.
  const Types& after(model::MessageId id) {
    const auto [entry, isNew] = after_.try_emplace(id);
    for (std::vector<model::MessageId> open{id}; isNew && !open.empty();) {
      const model::MessageId next = open.back();
      open.pop_back();
      for (const Taker& taker : reactionsTo_[next]) {
        for (const Mention& outcome : taker.reaction->outcomes) {
          if (entry->second.insert(outcome.id).second) open.push_back(outcome.id);
        }
      }
    }
    return entry->second;
  }

  void checkKey(const Mention& start) {
    const std::vector<model::Field>& fields = model_.recordOf(start.id).fields;
    if (std::ranges::find(fields, source_.key, &model::Field::name) != fields.end()) return;
    report(Code::StartWithoutKey, start.span,
           fmt::format("`{}` has no field `{}`, the key of `{}`", nameOf(start.id), source_.key, source_.name))
        .help = "add the field, or name another `key`";
  }

  void checkTaken(const Mention& message, bool carriesTheRun) {
    if (mentions(source_.ends, message.id)) return;
    const std::vector<Taker>& takers = reactionsTo_[message.id];
    const std::string& name = nameOf(message.id);
    if (takers.empty()) {
      report(Code::NobodyReacts, message.span, fmt::format("nobody reacts to `{}`", name)).help =
          fmt::format("add a line `SERVICE on {}`, or add it to `ends with`", name);
    } else if (carriesTheRun && std::ranges::all_of(takers, [](const Taker& one) { return one.reaction->optional; })) {
      report(Code::OnlyOptional, message.span,
             fmt::format("only optional participants react to `{}`, so a run may stop there with no end", name))
          .help = fmt::format("make one of them required, or add `{}` to `ends with`", name);
    }
  }

  void refuseUntriggered(const model::Reaction& reaction, const Mention& trigger) {
    const std::string& name = nameOf(trigger.id);
    report(Code::NeverTriggered, trigger.span,
           fmt::format("`{}` never gets `{}`: {}", reaction.participant, name,
                       isEmitted(trigger.id) ? "only reactions that never run emit it" : "nobody emits it"))
        .help = fmt::format("have a reaction emit `{}`, or add it to `starts with`", name);
  }

  void checkOwners() {
    for (const auto& [id, takers] : reactionsTo_) {
      if (model_.messages[id].kind != model::MessageKind::Command || takers.size() < 2) continue;
      Diagnostic& error = report(Code::CommandShared, takers[1].trigger,
                                 fmt::format("`{}` is a command, so only one service can take it", nameOf(id)));
      error.labels = {{takers[0].trigger, fmt::format("`{}` takes it here", takers[0].reaction->participant)}};
      error.help = "have its owner publish an event for the others";
    }
  }

  /// The outcomes of one message that can all come, and each lead back to it.
  std::vector<Mention> waysBack(model::MessageId id) {
    std::vector<Mention> ways;
    for (const Taker& taker : reactionsTo_[id]) {
      for (const Mention& outcome : taker.reaction->outcomes) {
        if (outcome.id != id && !after(outcome.id).contains(id)) continue;
        ways.push_back(outcome);
        if (!taker.reaction->allOutcomes) break;
      }
    }
    return ways;
  }

  /// The messages after which some choice of outcomes lets everything come to rest.
  Types settling() {
    Types settled;
    std::vector<model::MessageId> open;
    for (const model::Reaction& reaction : source_.reactions) {
      for (const Mention& outcome : reaction.outcomes) open.push_back(outcome.id);
    }
    const auto isSettled = [&](const Mention& outcome) { return settled.contains(outcome.id); };
    const auto canSettle = [&](const Taker& taker) {
      const auto& outcomes = taker.reaction->outcomes;
      return taker.reaction->allOutcomes ? std::ranges::all_of(outcomes, isSettled)
                                         : outcomes.empty() || std::ranges::any_of(outcomes, isSettled);
    };
    const auto settle = [&](model::MessageId id) {
      if (std::ranges::all_of(reactionsTo_[id], canSettle)) settled.insert(id);
      return settled.contains(id);
    };
    std::ranges::reverse(open);
    for (bool progress = true; progress;) progress = std::erase_if(open, settle) > 0;
    return settled;
  }

  void checkCycles() {
    Types reported;
    const auto forEachCycle = [&](const auto& refuse) {
      for (const model::Reaction& reaction : source_.reactions) {
        for (const Mention& trigger : reaction.triggers) {
          if (reported.contains(trigger.id) || !after(trigger.id).contains(trigger.id) || !refuse(trigger)) continue;
          for (const model::MessageId other : after(trigger.id)) {
            if (after(other).contains(trigger.id)) reported.insert(other);
          }
        }
      }
    };
    forEachCycle([&](const Mention& trigger) { return refuseMultiplying(trigger); });
    const Types settled = settling();
    forEachCycle(
        [&](const Mention& trigger) { return !settled.contains(trigger.id) && refuseEndless(trigger, settled); });
  }

  bool refuseMultiplying(const Mention& trigger) {
    const std::vector<Mention> ways = waysBack(trigger.id);
    if (ways.size() < 2) return false;
    const std::string& name = nameOf(trigger.id);
    Diagnostic& error =
        report(Code::CycleMultiplies, trigger.span,
               fmt::format("each `{}` can bring about {} more, so the messages multiply", name, ways.size()));
    for (const Mention& way : ways) error.labels.push_back({way.span, fmt::format("this leads back to `{}`", name)});
    error.help = "let only one of them lead back, or have a saga count the rounds";
    return true;
  }

  /// A cycle that only feeds an endless one is not itself at fault.
  bool refuseEndless(const Mention& trigger, const Types& settled) {
    const auto isOtherEndless = [&](model::MessageId other) {
      return !settled.contains(other) && !after(other).contains(trigger.id);
    };
    if (std::ranges::any_of(after(trigger.id), isOtherEndless)) return false;
    const std::string& name = nameOf(trigger.id);
    Diagnostic& error =
        report(Code::CycleNeverEnds, trigger.span, fmt::format("`{}` is in a cycle that has no way out", name));
    for (const Mention& way : waysBack(trigger.id))
      error.labels.push_back({way.span, fmt::format("this leads back to `{}`", name)});
    error.help = "give a reaction in the cycle another outcome with `|`";
    return true;
  }

  const model::Model& model_;
  const model::Choreography& source_;
  Diagnostics& diagnostics_;
  std::map<model::MessageId, std::vector<Taker>> reactionsTo_;
  std::map<model::MessageId, Types> after_;
};

}  // namespace

void checkChoreographyFlow(const model::Model& model, const model::Choreography& choreography,
                           Diagnostics& diagnostics) {
  ReactionChecker{model, choreography, diagnostics}.check();
}

}  // namespace skald::compiler
