#include "tools/scenario/targets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tools/scenario/text.hpp"

namespace skald::scenario {

using ReachedPart = effect::Reached::Part;

void ReachedParts::add(const effect::Reached& part) {
  if (part.part == ReachedPart::Rollback) begun_.emplace_back(part.index);
  if (part.part != ReachedPart::Otherwise) {
    const bool belongsToState = part.part == ReachedPart::Item || part.part == ReachedPart::Timer;
    parts_.emplace(part.part, belongsToState ? part.state : rootState, part.index);
    return;
  }
  const auto latest = std::find_if(begun_.rbegin(), begun_.rend(), [&](RollbackId rollback) {
    return part.program->rollbacks[rollback].otherwise == part.state;
  });
  if (latest != begun_.rend()) parts_.emplace(part.part, rootState, latest->index);
}

class ReachedParts::Finder {
 public:
  Finder(const ReachedParts& reached, const compiler::Compilation& compilation, const compiler::Plan& plan)
      : reached_{reached}, compilation_{compilation}, plan_{plan}, saga_{*plan.saga} {}

  std::vector<Target> run() {
    std::uint32_t index = 0;
    for (const model::Start& start : saga_.starts) {
      add(Feature::Handler, start.span, ran(ReachedPart::Start, index++));
      statements(start.body);
    }
    for (const model::Action& action : saga_.actions) statements(action.body);
    for (const model::State& state : saga_.states) items(state);
    for (const model::Deadline& deadline : saga_.deadlines) {
      enter(saga_.states[deadline.owner]);
      add(Feature::Deadline, deadline.span, ran(ReachedPart::Deadline, saga_.deadlines.idOf(deadline).index),
          "deadline " + deadline.name);
      statements(deadline.body);
    }
    std::ranges::sort(targets_, {},
                      [](const Target& one) { return std::pair{one.location.line, one.location.column}; });
    return std::move(targets_);
  }

 private:
  [[nodiscard]] bool ran(ReachedPart part, std::uint32_t index, StateId state = rootState) const {
    return reached_.parts_.contains({part, state, index});
  }

  void add(Feature feature, compiler::Span span, bool reached, std::string text = {}) {
    if (text.empty()) text = excerpt(compilation_.sources, span);
    targets_.push_back({feature, state_, std::move(text), locationOf(compilation_.sources, span), reached});
  }

  void enter(const model::State& state) { state_ = state.parent ? state.name : ""; }

  void items(const model::State& state) {
    enter(state);
    statements(state.entry);
    statements(state.exit);
    const StateId id = compiler::runtimeId(saga_.states.idOf(state));
    std::uint32_t timers = 0;
    std::uint32_t handlers = 0;
    for (const model::Item& item : state.items) {
      if (std::holds_alternative<model::Timer>(item.node)) {
        add(Feature::Timeout, item.span, ran(ReachedPart::Timer, timers++, id));
      } else {
        add(Feature::Handler, item.span, ran(ReachedPart::Item, handlers++, id));
      }
      statements(item.body);
    }
  }

  // The plan leaves out an action that nothing runs.
  void statements(const model::Block& block) {
    compiler::forEachStatement(block, [this](const model::Statement& statement) {
      if (const auto* jump = std::get_if<model::Goto>(&statement.node); plan_.jumps.contains(jump)) {
        add(Feature::Transition, statement.span, ran(ReachedPart::Goto, plan_.jumps.at(jump)));
      }
      if (const auto* move = std::get_if<model::Compensate>(&statement.node); plan_.rollbacks.contains(move)) {
        rollback(*move, statement.span);
      }
      if (const auto* call = std::get_if<model::Call>(&statement.node);
          call != nullptr && plan_.undos.contains(call->site)) {
        undo(call->site);
      }
    });
  }

  void rollback(const model::Compensate& move, compiler::Span span) {
    const std::uint32_t index = plan_.rollbacks.at(&move).index;
    add(Feature::Transition, span, ran(ReachedPart::Rollback, index));
    if (!move.otherwise) return;
    add(Feature::Transition, move.otherwise->span, ran(ReachedPart::Otherwise, index),
        fmt::format("else {}, after a failed undo", saga_.states[move.otherwise->id].name));
  }

  void undo(model::CallSiteId source) {
    bool reached = false;
    for (std::uint32_t site = 0; site < plan_.siteSources.size(); ++site) {
      reached = reached || (plan_.siteSources[site] == source && ran(ReachedPart::Undo, site));
    }
    const model::CallSite& call = saga_.callSites[source];
    const Table<model::Message>& messages = compilation_.model.messages;
    add(Feature::Compensation, call.undo->span, reached,
        fmt::format("undo {} of {}", messages[call.undo->message].name, messages[call.command.message].name));
  }

  const ReachedParts& reached_;
  const compiler::Compilation& compilation_;
  const compiler::Plan& plan_;
  const model::Saga& saga_;
  std::string state_;
  std::vector<Target> targets_;
};

std::vector<Target> ReachedParts::targets(const compiler::Compilation& compilation, const HostedSaga& saga) const {
  return Finder{*this, compilation, saga.plan}.run();
}

}  // namespace skald::scenario
