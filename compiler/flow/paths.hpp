#pragma once

#include "compiler/diagnostics/diagnostic.hpp"
#include "compiler/flow/flow_graph.hpp"

namespace skald::compiler::flow {

/// What a path must bring about: one of the marks of a track, or that a field is still unassigned.
struct Goal {
  std::optional<TrackId> track;
  Marks marks = 0;
  std::optional<SlotId> unassigned;
};

struct Witness {
  std::vector<Label> steps;
  std::optional<CallSiteId> call;  ///< The one that left the mark.
};

/// Finds shortest paths from the start. After a fixed number of searches it gives none, which keeps a saga that is
/// full of errors quick to check.
class Paths {
 public:
  explicit Paths(const FlowGraph& graph) : graph_{graph} {}

  /// To the end of `route`.
  [[nodiscard]] Witness to(const Route& route, const Goal& goal = {});

 private:
  const FlowGraph& graph_;
  std::size_t searches_ = 0;
};

/// One line of a path; nothing for a route on which nothing happens. `leaf` is where the saga waited.
[[nodiscard]] std::optional<Label> describeStep(const Shape& shape, const Route& route, StateId leaf);

/// "`Charging`", or "the saga" for the root.
[[nodiscard]] std::string nameState(const Shape& shape, StateId state);

}  // namespace skald::compiler::flow
