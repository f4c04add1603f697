#pragma once

#include <deque>

#include "compiler/flow/summaries.hpp"

namespace skald::compiler::flow {

using Node = std::uint32_t;

/// Why code runs.
struct Cause {
  enum class Kind : std::uint8_t { None, Start, Entry, Item, Deadline, Answer, Fault };

  Kind kind = Kind::None;
  Span span;
  StateId owner;
  const Item* item = nullptr;
  const Block* body = nullptr;
  std::optional<MessageId> message;  ///< What arrived; for a fault or acknowledgement, the command.
};

/// The way from a node to some point in the code that runs there.
struct Route {
  Node from = 0;
  StateId position;             ///< The innermost active state; where leaves are pooled, any one of them.
  std::optional<TrackId> gate;  ///< It is taken only while this track has an open call.
  Cause cause;
  std::vector<const Effect*> effects;
  const Statement* statement = nullptr;  ///< The move or `commit` that it has come to.
  bool undoFailed = false;               ///< It goes to the `else` of that move.

  [[nodiscard]] Route after(const Effect& effect) const;
};

struct Edge {
  Route route;
  Node to = 0;
};

/// A point at which a check looks at the facts.
struct Probe {
  enum class Kind : std::uint8_t {
    Reads,
    Commit,
    Compensate,  ///< After the exits, before calls are abandoned.
    End,         ///< A move has entered the final state `state`.
    Rest,        ///< A step has ended in the final state `state`.
    Unhandled,   ///< No item names the answer `route.cause.message` to a call of `state`.
  };

  Kind kind;
  Route route;
  StateId state;
  const Reads* reads = nullptr;
};

/// The paths of one saga, and what may hold along them.
///
/// A leaf has a node for entering each state above it, one for having just arrived or stepped, and one for waiting.
/// The waiting nodes feed a segment tree of pools, so an item of an outer state needs few edges, not one a leaf.
class FlowGraph {
 public:
  FlowGraph(const Shape& shape, Doubt doubt);
  FlowGraph(const FlowGraph&) = delete;
  FlowGraph& operator=(const FlowGraph&) = delete;

  static constexpr Node start = 0;
  [[nodiscard]] static Node arrived(StateId leaf) { return 1 + leaf.index; }
  /// Pool `i` holds the pools `2i` and `2i + 1`; the pools from the number of states on are the waiting leaves.
  [[nodiscard]] Node pool(std::uint32_t index) const { return 1 + shape.saga.states.size() + index; }
  [[nodiscard]] Node waiting(StateId leaf) const { return pool(shape.saga.states.size() + leaf.index); }
  [[nodiscard]] Node entering(std::uint32_t depth, StateId leaf) const { return firstEntry_[leaf.index] + depth - 1; }
  [[nodiscard]] std::size_t nodeCount() const { return firstEntry_.back(); }
  /// The leaf that waits at a node, if one does.
  [[nodiscard]] std::optional<StateId> waiterAt(Node node) const;

  /// Computes the facts. False if they would not fit in memory.
  [[nodiscard]] bool solve();
  [[nodiscard]] bool isReached(Node node) const { return facts_[node].isReached(); }
  [[nodiscard]] bool isTaken(const Route& route) const;
  [[nodiscard]] Facts factsAfter(const Route& route) const;
  /// Positions in `edges`, of those that can be taken.
  [[nodiscard]] const std::vector<std::uint32_t>& edgesFrom(Node node) const { return from_[node]; }
  [[nodiscard]] const std::vector<std::uint32_t>& edgesTo(Node node) const { return to_[node]; }
  /// Lower for the nodes that come earlier on the saga's paths.
  [[nodiscard]] std::uint32_t rankOf(Node node) const { return ranks_[node]; }

  const Shape& shape;
  bool followsEveryField = false;  ///< Also those that every `start` assigns.
  Calls calls;
  Summaries summaries;
  std::deque<Effect> effects;  ///< Those of routes that `summaries` does not hold.
  std::vector<Edge> edges;
  std::vector<Probe> probes;
  std::vector<Route> offers;  ///< To each item that a message can get to.

 private:
  void rankNodes();
  std::vector<Node> sweep(const std::vector<Node>& changed, bool forward);

  std::vector<Node> firstEntry_;
  std::vector<Facts> facts_;
  std::vector<std::vector<std::uint32_t>> from_;
  std::vector<std::vector<std::uint32_t>> to_;
  std::vector<std::uint32_t> ranks_;
};

/// Fills in the edges, probes and offers. False if there would be too many.
[[nodiscard]] bool connect(FlowGraph& graph);

}  // namespace skald::compiler::flow
