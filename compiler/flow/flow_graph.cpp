#include "compiler/flow/flow_graph.hpp"

#include <queue>

namespace skald::compiler::flow {
namespace {

constexpr std::size_t mostFactBytes = std::size_t{1} << 30U;

}  // namespace

Route Route::after(const Effect& effect) const {
  Route longer = *this;
  if (!effect.changesNothing()) longer.effects.push_back(&effect);
  return longer;
}

FlowGraph::FlowGraph(const Shape& sagaShape, Doubt doubt)
    : shape{sagaShape}, calls{sagaShape}, summaries{sagaShape, calls, doubt} {
  firstEntry_.push_back(pool(2 * shape.saga.states.size()));
  for (const StateId state : shape.states()) {
    firstEntry_.push_back(firstEntry_.back() + (shape[state].isLeaf() ? shape.depthOf(state) : 0));
  }
}

std::optional<StateId> FlowGraph::waiterAt(Node node) const {
  const Node first = waiting(rootState);
  if (node < first || node >= firstEntry_.front()) return std::nullopt;
  return StateId{node - first};
}

bool FlowGraph::isTaken(const Route& route) const {
  return isReached(route.from) && (!route.gate || (facts_[route.from].marksOf(*route.gate) & mark::open) != 0);
}

Facts FlowGraph::factsAfter(const Route& route) const {
  Facts facts = facts_[route.from];
  for (const Effect* effect : route.effects) facts.apply(*effect);
  return facts;
}

/// Reverse postorder.
void FlowGraph::rankNodes() {
  std::vector<Node> order;
  std::vector<bool> seen(nodeCount());
  std::vector<std::pair<Node, std::size_t>> stack{{start, 0}};
  while (!stack.empty()) {
    const auto [node, done] = stack.back();
    if (done == from_[node].size()) {
      order.push_back(node);
      stack.pop_back();
      continue;
    }
    ++stack.back().second;
    const Node next = edges[from_[node][from_[node].size() - 1 - done]].to;
    if (!seen[next]) stack.emplace_back(next, 0);
    seen[next] = true;
  }
  std::ranges::reverse(order);
  ranks_.assign(nodeCount(), 0);
  for (std::uint32_t rank = 0; rank < order.size(); ++rank) ranks_[order[rank]] = rank;
}

/// Passes on the facts of each node at most once, and gives the nodes that changed after their turn.
std::vector<Node> FlowGraph::sweep(const std::vector<Node>& changed, bool forward) {
  enum class Turn : std::uint8_t { None, Due, Over, Again };
  std::vector<Turn> turns(nodeCount());
  std::priority_queue<std::pair<std::uint32_t, Node>> due;
  std::vector<Node> again;
  const auto note = [&](Node node) {
    if (turns[node] == Turn::None) {
      turns[node] = Turn::Due;
      due.emplace(forward ? ~ranks_[node] : ranks_[node], node);
    } else if (turns[node] == Turn::Over) {
      turns[node] = Turn::Again;
      again.push_back(node);
    }
  };
  std::ranges::for_each(changed, note);
  while (!due.empty()) {
    const Node node = due.top().second;
    due.pop();
    turns[node] = Turn::Over;
    for (const std::uint32_t index : from_[node]) {
      const Edge& edge = edges[index];
      if (isTaken(edge.route) && facts_[edge.to].merge(factsAfter(edge.route))) note(edge.to);
    }
  }
  return again;
}

bool FlowGraph::solve() {
  Facts initial{calls.size(), shape.saga.slots.size()};
  if (initial.bytes() * nodeCount() > mostFactBytes || !connect(*this)) return false;
  for (std::uint32_t slot = 0; slot < shape.saga.slots.size(); ++slot) initial.setUnassigned(SlotId{slot}, true);
  facts_.resize(nodeCount());
  facts_[start] = std::move(initial);
  from_.resize(nodeCount());
  for (std::uint32_t index = 0; index < edges.size(); ++index) from_[edges[index].route.from].push_back(index);

  rankNodes();
  // Sweeping to and fro carries facts along a whole chain of backward moves at once.
  bool forward = true;
  for (std::vector<Node> changed{start}; !changed.empty(); forward = !forward) changed = sweep(changed, forward);

  to_.resize(nodeCount());
  for (std::vector<std::uint32_t>& leaving : from_) {
    std::erase_if(leaving, [&](std::uint32_t index) { return !isTaken(edges[index].route); });
    for (const std::uint32_t index : leaving) to_[edges[index].to].push_back(index);
  }
  return true;
}

}  // namespace skald::compiler::flow
