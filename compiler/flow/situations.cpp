#include "compiler/flow/situations.hpp"

#include <boost/dynamic_bitset.hpp>
#include <optional>

#include "compiler/flow/flow_graph.hpp"
#include "runtime/core/require.hpp"

namespace skald::compiler {
namespace flow {
namespace {

using FieldSet = boost::dynamic_bitset<>;

void removeAssigned(const Route& route, FieldSet& fields) {
  for (const Effect* effect : route.effects) {
    for (const SlotId slot : effect->assigned) fields.reset(slot.index);
  }
}

/// For each node, the fields that some path from it reads before assigning them.
std::vector<FieldSet> liveFields(const FlowGraph& graph) {
  const FieldSet nothing(graph.shape.saga.slots.size());
  const auto counts = [&](const Route& route) { return !route.gate || graph.isTaken(route); };
  std::vector<FieldSet> live(graph.nodeCount(), nothing);
  std::set<std::pair<std::uint32_t, Node>, std::greater<>> work;
  const auto add = [&](const Route& route, FieldSet fields) {
    removeAssigned(route, fields);
    if (fields.is_subset_of(live[route.from])) return;
    live[route.from] |= fields;
    work.emplace(graph.rankOf(route.from), route.from);
  };
  for (const Probe& probe : graph.probes) {
    if (probe.kind != Probe::Kind::Reads || !counts(probe.route)) continue;
    FieldSet fields = nothing;
    for (const Read& read : *probe.reads) fields.set(read.slot.index);
    add(probe.route, std::move(fields));
  }
  std::vector<std::vector<const Route*>> routesTo(graph.nodeCount());
  for (const Edge& edge : graph.edges) {
    if (counts(edge.route)) routesTo[edge.to].push_back(&edge.route);
  }
  while (!work.empty()) {
    const Node node = work.extract(work.begin()).value().second;
    for (const Route* route : routesTo[node]) add(*route, live[node]);
  }
  return live;
}

void describeCalls(const FlowGraph& graph, const Facts& facts, FlowFindings::Leaf& found) {
  const auto commandsWith = [&](Marks marks) {
    std::vector<MessageId> commands;
    for (const TrackId track : facts.tracksWith(marks, graph.calls.size()))
      commands.push_back(graph.calls.commandOf(track));
    return commands;
  };
  found.awaits = commandsWith(mark::open);
  found.undoes = commandsWith(mark::undoable);
  found.owes = commandsWith(mark::owed);
}

FlowFindings::Leaf describeLeaf(const FlowGraph& graph, const std::vector<FieldSet>& live, StateId leaf) {
  const Shape& shape = graph.shape;
  FlowFindings::Leaf found{.waits = graph.isReached(graph.waiting(leaf))};
  for (std::uint32_t kept = 0; kept <= shape.depthOf(leaf); ++kept) {
    const FieldSet& fields =
        live[kept < shape.depthOf(leaf) ? graph.entering(kept + 1, leaf) : FlowGraph::arrived(leaf)];
    std::vector<SlotId>& row = found.needs.emplace_back();
    for (auto index = fields.find_first(); index != FieldSet::npos; index = fields.find_next(index)) {
      row.emplace_back(static_cast<std::uint32_t>(index));
    }
  }
  if (!found.waits) return found;
  const Facts facts = graph.factsAfter({graph.waiting(leaf), leaf});
  for (const model::Slot& slot : shape.saga.slots) {
    const SlotId id = shape.saga.slots.idOf(slot);
    if (id != model::keySlot && !slot.initial && facts.mayBeUnassigned(id)) found.unassigned.push_back(id);
  }
  describeCalls(graph, facts, found);
  return found;
}

/// For a saga that is too large to follow every field in. Its calls are known all the same, from the flow check's
/// graph.
FlowFindings::Leaf assumeTheWorstOfFields(const FlowGraph& checked, StateId leaf) {
  const Shape& shape = checked.shape;
  FlowFindings::Leaf found{.waits = true};
  for (const model::Slot& slot : shape.saga.slots) {
    const SlotId id = shape.saga.slots.idOf(slot);
    if (id != model::keySlot && !slot.initial) found.unassigned.push_back(id);
  }
  found.needs.assign(shape.depthOf(leaf) + 1, found.unassigned);
  if (checked.isReached(checked.waiting(leaf)))
    describeCalls(checked, checked.factsAfter({checked.waiting(leaf), leaf}), found);
  return found;
}

}  // namespace
}  // namespace flow

FlowFindings findSituations(const model::Model& model, const model::Saga& saga) {
  const flow::Shape shape{model, saga};
  flow::FlowGraph graph{shape, flow::Doubt::Suspect};
  graph.followsEveryField = true;
  const bool solved = graph.solve();
  const auto live = solved ? flow::liveFields(graph) : std::vector<flow::FieldSet>{};
  std::optional<flow::FlowGraph> checked;
  if (!solved) require(checked.emplace(shape, flow::Doubt::Suspect).solve(), "the saga has passed the flow check");
  FlowFindings findings;
  findings.states.resize(saga.states.size());
  for (const model::StateId leaf : shape.leaves()) {
    findings.states[leaf.index] =
        solved ? flow::describeLeaf(graph, live, leaf) : flow::assumeTheWorstOfFields(*checked, leaf);
  }
  for (const model::Migration& migration : saga.migrations) {
    const flow::Summary& summary = graph.summaries.of(migration.body, {});
    FlowFindings::Block& block = findings.migrations.emplace_back();
    if (summary.finish) block.assigns = summary.finish->assigned;
    for (const flow::Read& read : summary.reads) block.needs.insert(read.slot);
  }
  return findings;
}

}  // namespace skald::compiler
