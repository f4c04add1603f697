#include "tools/verify/search/state_graph.hpp"

#include <algorithm>
#include <numeric>

namespace skald::verify {

std::size_t StateGraph::slotFor(std::uint64_t digest) const {
  const std::size_t mask = table_.size() - 1;
  std::size_t slot = (digest >> 8U) & mask;
  while (table_[slot] != 0 && digests_[table_[slot] - 1] != digest) slot = (slot + 1) & mask;
  return slot;
}

std::optional<StateGraph::State> StateGraph::find(std::uint64_t digest) const {
  const State entry = table_[slotFor(digest)];
  return entry == 0 ? std::nullopt : std::optional{entry - 1};
}

StateGraph::State StateGraph::add(std::uint64_t digest, Link link) {
  const auto state = static_cast<State>(size());
  if (size() * 2 >= table_.size()) {
    table_.assign(table_.size() * 2, 0);
    for (State known = 0; known < state; ++known) table_[slotFor(digests_[known])] = known + 1;
  }
  digests_.push_back(digest);
  links_.push_back(link);
  table_[slotFor(digest)] = state + 1;
  return state;
}

std::vector<StateGraph::State> StateGraph::pathTo(State state) const {
  std::vector<State> path;
  for (; state != 0; state = links_[state].parent) path.push_back(state);
  std::ranges::reverse(path);
  return path;
}

void StateGraph::addSuccessors(const std::vector<State>& successors, bool mayFinish) {
  const auto leadsOut = [&](State next) { return next < mayFinish_.size() && mayFinish_[next]; };
  mayFinish_.push_back(mayFinish || std::ranges::any_of(successors, leadsOut));
  if (!mayFinish_.back()) edges_.insert(edges_.end(), successors.begin(), successors.end());
  edgesEnd_.push_back(edges_.size());
}

std::optional<StateGraph::State> StateGraph::firstDeadEnd() const {
  // The edges, turned round: those into a state lie between its start and the next state's.
  std::vector<std::size_t> starts(size() + 1);
  for (const State target : edges_) ++starts[target];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<State> sources(edges_.size());
  std::size_t edge = 0;
  for (State source = 0; source < edgesEnd_.size(); ++source) {
    for (; edge < edgesEnd_[source]; ++edge) sources[--starts[edges_[edge]]] = source;
  }

  std::vector<bool> finishes = mayFinish_;
  finishes.resize(size(), true);
  std::vector<State> open;
  for (State state = 0; state < size(); ++state) {
    if (finishes[state]) open.push_back(state);
  }
  while (!open.empty()) {
    const State state = open.back();
    open.pop_back();
    for (edge = starts[state]; edge < starts[state + 1]; ++edge) {
      if (finishes[sources[edge]]) continue;
      finishes[sources[edge]] = true;
      open.push_back(sources[edge]);
    }
  }
  const auto dead = std::find(finishes.begin(), finishes.end(), false);
  return dead == finishes.end() ? std::nullopt : std::optional{static_cast<State>(dead - finishes.begin())};
}

}  // namespace skald::verify
