#include "compiler/flow/overview.hpp"

#include "compiler/flow/flow_graph.hpp"
#include "runtime/core/require.hpp"

namespace skald::compiler::flow {

Overview::Overview(const Shape& shape) : open_(shape.states().size()) {
  FlowGraph graph{shape, Doubt::Suspect};
  require(graph.solve(), "the saga has passed the flow check");

  std::map<CallSiteId, std::uint32_t> ranks;
  for (const Edge& edge : graph.edges) {
    if (edge.route.cause.body == nullptr || !graph.isTaken(edge.route)) continue;
    for (const CallSiteId site : shape.outlineOf(*edge.route.cause.body).calls) {
      std::uint32_t& rank = ranks.try_emplace(site, graph.rankOf(edge.route.from)).first->second;
      rank = std::min(rank, graph.rankOf(edge.route.from));
    }
  }
  for (const auto& [site, rank] : ranks) {
    const auto& undo = shape.saga.callSites[site].undo;
    if (undo) undos_.emplace(shape.commandOf(site), std::pair{std::pair{rank, site}, undo->message});
  }

  for (const Probe& probe : graph.probes) {
    if (probe.kind != Probe::Kind::Compensate || !graph.isTaken(probe.route)) continue;
    const auto& move = std::get<model::Compensate>(probe.route.statement->node);
    const Marks marks = move.pendingOnly ? mark::pending : mark::undoable;
    for (const TrackId track : graph.factsAfter(probe.route).tracksWith(marks, graph.calls.size())) {
      const MessageId command = graph.calls.commandOf(track);
      if (move.commands.empty() ||
          std::ranges::any_of(move.commands, [&](const auto& use) { return use.id == command; })) {
        undone_[{probe.route.cause.owner, probe.route.statement}].insert(command);
      }
    }
  }

  for (const StateId leaf : shape.leaves()) {
    if (!graph.isReached(graph.waiting(leaf))) continue;
    waiting_.insert(leaf);
    for (const StateId owner : shape.chainOf(leaf)) {
      for (const MessageId command : shape.callsOf(owner)) {
        if (graph.isTaken({graph.waiting(leaf), leaf, graph.calls.trackOf(owner, command)})) {
          open_[leaf.index].emplace_back(owner, command);
        }
      }
    }
  }
}

std::vector<MessageId> Overview::undosOf(StateId owner, const std::vector<const Statement*>& moves) const {
  std::set<MessageId> commands;
  for (const Statement* move : moves) {
    const auto found = undone_.find({owner, move});
    if (found != undone_.end()) commands.insert(found->second.begin(), found->second.end());
  }
  std::set<decltype(undos_)::mapped_type, std::greater<>> newestFirst;
  for (const MessageId command : commands) {
    for (auto [next, end] = undos_.equal_range(command); next != end; ++next) newestFirst.insert(next->second);
  }
  std::vector<MessageId> undos;
  std::set<MessageId> listed;
  for (const auto& [age, undo] : newestFirst) {
    if (listed.insert(undo).second) undos.push_back(undo);
  }
  return undos;
}

}  // namespace skald::compiler::flow
