#include <fmt/format.h>

#include "compiler/flow/checks.hpp"

namespace skald::compiler::flow {
namespace {

constexpr std::size_t tracksNamed = 4;

/// Something wrong that a probe has seen. It is reported once for its code and place.
struct Finding {
  const Probe* probe = nullptr;
  Goal goal;
  std::vector<MessageId> commands;
};
using Findings = std::map<std::pair<Span, Code>, Finding>;

void findMarks(const FlowGraph& graph, const Probe& probe, Marks marks, std::pair<Span, Code> key, Findings& findings) {
  if (findings.contains(key)) return;
  const std::vector<TrackId> tracks = graph.factsAfter(probe.route).tracksWith(marks, tracksNamed);
  if (tracks.empty()) return;
  Finding& finding = findings[key] = {&probe, {tracks.front(), marks}};
  for (const TrackId track : tracks) {
    const MessageId command = graph.calls.commandOf(track);
    if (std::ranges::find(finding.commands, command) == finding.commands.end()) finding.commands.push_back(command);
  }
}

void findReads(const FlowGraph& graph, const Probe& probe, Findings& findings) {
  const Facts facts = graph.factsAfter(probe.route);
  for (const Read& read : *probe.reads) {
    if (facts.mayBeUnassigned(read.slot))
      findings.try_emplace({read.span, Code::Unassigned}, Finding{&probe, {{}, 0, read.slot}});
  }
}

Span spanOfMove(const Route& route) {
  return route.undoFailed ? std::get<model::Compensate>(route.statement->node).otherwise->span : route.statement->span;
}

Findings findAll(const FlowGraph& graph) {
  const Shape& shape = graph.shape;
  Findings findings;
  for (const Probe& probe : graph.probes) {
    const Route& route = probe.route;
    if (!graph.isTaken(route)) continue;
    if (probe.kind == Probe::Kind::Reads) {
      findReads(graph, probe, findings);
    } else if (probe.kind == Probe::Kind::Commit && !shape.isManual(route.position)) {
      findMarks(graph, probe, mark::pending, {route.statement->span, Code::CommitForgets}, findings);
    } else if (probe.kind == Probe::Kind::End && shape[probe.state].kind == model::StateKind::Failure) {
      findMarks(graph, probe, mark::undoable, {spanOfMove(route), Code::UndoNotRun}, findings);
    } else if (probe.kind == Probe::Kind::End) {
      findMarks(graph, probe, mark::pending, {spanOfMove(route), Code::PendingAtSuccess}, findings);
    } else if (probe.kind == Probe::Kind::Rest) {
      findMarks(graph, probe, mark::owed, {shape[probe.state].span, Code::NeverReplies}, findings);
    }
  }
  return findings;
}

void explainUnassigned(const Shape& shape, const Finding& finding, Diagnostic& diagnostic) {
  const model::Slot& slot = shape.saga.slots[*finding.goal.unassigned];
  diagnostic.message = fmt::format("`{}` may be read before it is assigned", slot.name);
  diagnostic.labels.push_back({slot.span, "it has no default"});
  diagnostic.help = fmt::format("assign it on this path, give it a default, or make it optional: `{}: {}?`", slot.name,
                                shape.model.nameOf(slot.type));
}

/// `pendingOnly` says which undos a move should run.
void offerCompensation(const Shape& shape, const Finding& finding, bool pendingOnly, Diagnostic& diagnostic) {
  const Route& route = finding.probe->route;
  const std::string& target = shape[finding.probe->state].name;
  const std::string move = fmt::format("compensate {}to {}", pendingOnly ? "pending " : "", target);
  if (route.undoFailed) {
    diagnostic.help = fmt::format(
        "after `else` the remaining undos stay registered: lead to a `manual state`, or write `commit` in `{}` to give "
        "them up",
        target);
    return;
  }
  diagnostic.help = fmt::format("write `{}`, or `commit` before it to keep what was done", move);
  if (const auto* jump = std::get_if<model::Goto>(&route.statement->node)) {
    diagnostic.fix = Edit{route.statement->span.through(jump->target.span), move};
  }
}

void explain(const Shape& shape, const Finding& finding, Diagnostic& diagnostic) {
  const std::string commands = listMessages(shape, finding.commands, "and");
  const std::string& state = shape[finding.probe->state].name;
  const bool one = finding.commands.size() == 1;
  if (diagnostic.code == Code::Unassigned) {
    explainUnassigned(shape, finding, diagnostic);
  } else if (diagnostic.code == Code::UndoNotRun) {
    diagnostic.message = fmt::format("{} {} never undone on the way to `{}`", commands, one ? "is" : "are", state);
    offerCompensation(shape, finding, false, diagnostic);
  } else if (diagnostic.code == Code::PendingAtSuccess) {
    diagnostic.message = fmt::format("{} may still be pending when `{}` is reached", commands, state);
    offerCompensation(shape, finding, true, diagnostic);
  } else if (diagnostic.code == Code::CommitForgets) {
    diagnostic.message = fmt::format("this `commit` may forget the undo of {} before any answer has come", commands);
    diagnostic.help = "wait for the answer first, or run `compensate pending` on the way here";
  } else {
    diagnostic.message = fmt::format("the saga can end in `{}` without a reply to {}", state, commands);
    diagnostic.help = fmt::format("`reply` with {} on this path; else the caller gets a permanent failure",
                                  listMessages(shape, answersOf(shape.model.messages[finding.commands.front()]), "or"));
  }
}

void reportFindings(const FlowGraph& graph, Paths& paths, Diagnostics& diagnostics) {
  const Findings findings = findAll(graph);
  if (findings.empty()) return;
  FlowGraph trusting{graph.shape, Doubt::Trust};
  const Findings certain = trusting.solve() ? findAll(trusting) : Findings{};
  for (const auto& [key, finding] : findings) {
    Diagnostic diagnostic{.code = key.second, .span = key.first};
    const bool doubtful = !certain.contains(key);
    if (doubtful && diagnostic.severity() == Severity::Warning) continue;
    explain(graph.shape, finding, diagnostic);
    Witness witness = paths.to(finding.probe->route, finding.goal);
    diagnostic.path = std::move(witness.steps);
    if (witness.call)
      diagnostic.labels.push_back(
          {graph.shape.saga.callSites[*witness.call].command.span, "this call may have taken effect"});
    if (doubtful) {
      diagnostic.code = Code::DependsOnData;
      diagnostic.message = "unless the saga's data rules this path out, " + diagnostic.message;
    }
    diagnostics.push_back(std::move(diagnostic));
  }
}

void warnOfCallsWithNoUndo(const FlowGraph& graph, Diagnostics& diagnostics) {
  const Shape& shape = graph.shape;
  std::map<MessageId, const Statement*> passed;
  Facts reported{graph.calls.size(), shape.saga.slots.size()};
  for (const Probe& probe : graph.probes) {
    if (probe.kind != Probe::Kind::Compensate || !graph.isTaken(probe.route)) continue;
    const auto& move = std::get<model::Compensate>(probe.route.statement->node);
    if (move.pendingOnly || !move.commands.empty()) continue;
    Facts facts = graph.factsAfter(probe.route);
    facts.subtract(reported);
    for (const TrackId track : facts.tracksWith(mark::bareEarlier, graph.calls.size())) {
      passed.emplace(graph.calls.commandOf(track), probe.route.statement);
    }
    reported.merge(facts);
  }
  for (const model::CallSite& site : shape.saga.callSites) {
    const auto move = passed.find(site.command.message);
    if (site.undo || move == passed.end()) continue;
    diagnostics.push_back(
        {.code = Code::CallWithoutUndo,
         .span = site.command.span,
         .message = fmt::format("`{}` has no `undo`, but a later step compensates", shape.nameOf(move->first)),
         .labels = {{move->second->span, "this leaves its effect in place"}},
         .help = "add `undo Command { }` to the call, or make it after the last step that can fail"});
    passed.erase(move);
  }
}

std::string adviceOnAnswer(const Shape& shape, MessageId command, MessageId answer) {
  return fmt::format("write `on {} {{ }}`, or `on {} {{ }}` in the state that makes the call", shape.nameOf(answer),
                     isSuccess(shape.model, command, answer) ? "done" : "settled");
}

Span spanOfCall(const Shape& shape, StateId owner, MessageId command) {
  for (const Block* body : shape.bodiesOf(owner)) {
    for (const CallSiteId site : shape.outlineOf(*body).calls) {
      if (shape.commandOf(site) == command) return shape.saga.callSites[site].command.span;
    }
  }
  return shape[owner].span;
}

void checkAnswers(const FlowGraph& graph, Paths& paths, Diagnostics& diagnostics) {
  const Shape& shape = graph.shape;
  std::set<std::tuple<StateId, TrackId, MessageId>> reported;
  for (const Probe& probe : graph.probes) {
    const Route& route = probe.route;
    if (probe.kind != Probe::Kind::Unhandled || !graph.isTaken(route)) continue;
    const MessageId answer = *route.cause.message;
    if (!reported.emplace(probe.state, *route.gate, answer).second) continue;
    const MessageId command = graph.calls.commandOf(*route.gate);
    const Items& naming = shape.itemsNaming(answer);
    const auto below = std::ranges::upper_bound(naming, probe.state, {}, &OwnedItem::owner);
    const bool handledBelow = below != naming.end() && shape.holds(probe.state, below->owner);
    Diagnostic problem{
        .code = handledBelow ? Code::EarlyEvent : Code::UnhandledReply,
        .span = spanOfCall(shape, probe.state, command),
        .message = fmt::format("`{}` can be answered with `{}`, which {} does not handle", shape.nameOf(command),
                               shape.nameOf(answer), nameState(shape, route.position)),
        .path = paths.to({route.from, route.position}, {route.gate, mark::open}).steps,
        .help = handledBelow ? fmt::format("write `defer {}` there to keep it for the state that handles it",
                                           shape.nameOf(answer))
                             : adviceOnAnswer(shape, command, answer),
        .subjects = {shape.model.messages[answer].span, shape[handledBelow ? route.position : probe.state].span}};
    diagnostics.push_back(std::move(problem));
  }
}

}  // namespace

void checkFacts(const FlowGraph& graph, Paths& paths, Diagnostics& diagnostics) {
  reportFindings(graph, paths, diagnostics);
  checkAnswers(graph, paths, diagnostics);
  warnOfCallsWithNoUndo(graph, diagnostics);
}

}  // namespace skald::compiler::flow
