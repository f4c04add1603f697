#include <fmt/format.h>

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>

#include "compiler/diagnostics/wording.hpp"
#include "compiler/flow/checks.hpp"
#include "compiler/flow/conditions.hpp"

namespace skald::compiler::flow {
namespace {

/// An edge with more tests than this is taken to be a way out of its loop.
constexpr std::size_t mostLeapTests = 64;

bool runsAtOnce(const Shape& shape, const OwnedItem& owned) {
  return is<model::When>(*owned.item) || shape.outlineOf(shape[owned.owner].entry).calls.empty();
}

bool needsNoInput(const Shape& shape, const Route& route) {
  const Cause& cause = route.cause;
  if (route.undoFailed) return false;
  if (cause.kind == Cause::Kind::Entry) return true;
  if (cause.item == nullptr || !isAutomatic(*cause.item) || route.statement == nullptr) return false;
  if (is<model::When>(*cause.item)) return true;
  // `on done` runs once for each entry of its state.
  const StateId target = *targetOf(*route.statement);
  return runsAtOnce(shape, {cause.owner, cause.item}) && (target == cause.owner || !shape.holds(cause.owner, target));
}

/// Nothing if it cannot be told when the route is taken.
std::optional<std::vector<Test>> testsOn(const Shape& shape, const Route& route) {
  std::vector<Test> tests;
  if (route.cause.item != nullptr) {
    for (const OwnedItem& owned : shape.automaticItemsFor(route.position)) {
      const auto condition = conditionOf(*owned.item);
      if (condition) tests.push_back({*condition, owned.item == route.cause.item});
      if (owned.item == route.cause.item) break;
      if (tests.size() > mostLeapTests) return std::nullopt;
    }
  }
  for (const Ending& ending : shape.outlineOf(*route.cause.body).endings) {
    if (ending.inLoop || tests.size() > mostLeapTests) return std::nullopt;
    if (ending.statement == route.statement) {
      tests.insert(tests.end(), ending.tests.begin(), ending.tests.end());
      break;
    }
    // Failing the innermost test of an earlier ending is one sure way past it.
    if (!ending.tests.empty()) tests.push_back({ending.tests.back().condition, !ending.tests.back().holds});
  }
  return tests;
}

std::set<SlotId> writtenOn(const Shape& shape, const std::vector<const Edge*>& edges) {
  std::set<const Block*> blocks;
  for (const Edge* edge : edges) {
    const Route& route = edge->route;
    blocks.insert(route.cause.body);
    if (route.statement == nullptr) continue;
    for (const StateId left : shape.leftBy(route.position, *targetOf(*route.statement)))
      blocks.insert(&shape[left].exit);
  }
  std::set<SlotId> written;
  for (const Block* block : blocks)
    written.insert(shape.outlineOf(*block).writes.begin(), shape.outlineOf(*block).writes.end());
  return written;
}

/// The groups of edges that lie on common cycles.
std::vector<std::vector<const Edge*>> knotsOf(const std::vector<const Edge*>& edges) {
  std::map<Node, std::size_t> vertices;
  const auto vertexOf = [&](Node node) { return vertices.try_emplace(node, vertices.size()).first->second; };
  boost::adjacency_list<> network;
  for (const Edge* edge : edges) {
    const std::size_t from = vertexOf(edge->route.from);
    boost::add_edge(from, vertexOf(edge->to), network);
  }
  std::vector<std::size_t> components(vertices.size());
  std::vector<std::vector<const Edge*>> knots(edges.empty() ? 0 : boost::strong_components(network, components.data()));
  for (const Edge* edge : edges) {
    const std::size_t component = components[vertexOf(edge->to)];
    if (components[vertexOf(edge->route.from)] == component) knots[component].push_back(edge);
  }
  std::erase_if(knots, [](const auto& knot) { return knot.empty(); });
  return knots;
}

std::vector<const Edge*> cycleIn(const std::vector<const Edge*>& knot) {
  std::map<Node, const Edge*> next;
  for (const Edge* edge : knot) next.emplace(edge->route.from, edge);
  std::set<Node> seen;
  Node node = knot.front()->route.from;
  while (seen.insert(node).second) node = next.at(node)->to;
  std::vector<const Edge*> cycle{next.at(node)};
  while (cycle.back()->to != node) cycle.push_back(next.at(cycle.back()->to));
  return cycle;
}

/// Whether tests on different things can surely all go their way: they share no field, and no handler sets fields of
/// two of them together, as it would to keep them apart.
bool areIndependent(const Shape& shape, const std::vector<ExprId>& unknowns) {
  std::map<SlotId, ExprId> readers;
  for (const ExprId unknown : unknowns) {
    Mentions mentions;
    addMentions(shape.model, unknown, mentions);
    for (const SlotId slot : mentions.slots) {
      if (!readers.emplace(slot, unknown).second) return false;
    }
  }
  if (unknowns.size() < 2) return true;
  for (const StateId state : shape.states()) {
    for (const Item& item : shape[state].items) {
      std::set<ExprId> touched;
      for (const SlotId slot : shape.outlineOf(item.body).writes) {
        if (readers.contains(slot)) touched.insert(readers.at(slot));
      }
      if (touched.size() > 1) return false;
    }
  }
  return true;
}

void reportLoop(const Shape& shape, const std::vector<const Edge*>& cycle, bool tested, Paths& paths,
                Diagnostics& diagnostics) {
  Diagnostic problem{.code = Code::EndlessLoop,
                     .path = paths.to({cycle.front()->route.from, cycle.front()->route.position}).steps};
  std::vector<std::string> names;
  for (const Edge* edge : cycle) {
    const Route& route = edge->route;
    if (route.statement == nullptr) continue;
    problem.span = route.statement->span;
    names.push_back(nameState(shape, route.position));
    problem.path.push_back(*describeStep(shape, route, route.position));
  }
  problem.message = fmt::format("the loop through {} never waits{}", listOf(names, "and"),
                                tested ? ", and changes nothing that it tests" : "");
  problem.help = "wait for a message or a timer on the way round, or count the rounds and leave after a limit";
  diagnostics.push_back(std::move(problem));
}

void checkKnot(const Shape& shape, const std::vector<const Edge*>& knot, Paths& paths, Diagnostics& diagnostics) {
  const std::set<SlotId> written = writtenOn(shape, knot);
  std::map<const Edge*, std::vector<Test>> testsByEdge;
  std::vector<const Edge*> steady;
  for (const Edge* edge : knot) {
    auto tests = testsOn(shape, edge->route);
    if (!tests) continue;
    Mentions mentions;
    for (const Test& test : *tests) addMentions(shape.model, test.condition, mentions);
    if (mentions.other || std::ranges::any_of(mentions.slots, [&](SlotId slot) { return written.contains(slot); }))
      continue;
    steady.push_back(edge);
    testsByEdge.emplace(edge, *std::move(tests));
  }
  for (const auto& inner : knotsOf(steady)) {
    const std::vector<const Edge*> cycle = cycleIn(inner);
    std::vector<Test> tests;
    for (const Edge* edge : cycle) tests.insert(tests.end(), testsByEdge[edge].begin(), testsByEdge[edge].end());
    const Possibility possibility = possibilityOf(shape.model, tests);
    if (possibility.shown && areIndependent(shape, possibility.unknowns)) {
      reportLoop(shape, cycle, !tests.empty(), paths, diagnostics);
    }
  }
}

}  // namespace

void checkLoops(const FlowGraph& graph, Paths& paths, Diagnostics& diagnostics) {
  std::vector<const Edge*> leaps;
  for (const Edge& edge : graph.edges) {
    if (graph.isTaken(edge.route) && needsNoInput(graph.shape, edge.route)) leaps.push_back(&edge);
  }
  for (const auto& knot : knotsOf(leaps)) checkKnot(graph.shape, knot, paths, diagnostics);
}

}  // namespace skald::compiler::flow
