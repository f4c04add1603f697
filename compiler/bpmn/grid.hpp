#pragma once

#include <vector>

#include "compiler/bpmn/figure.hpp"

namespace skald::compiler::bpmn {

struct GridSize {
  int width = 0;
  std::vector<int> laneHeights;
};

/// Places the figures of one scope and routes their flows, from a top left corner at 0, 0.
///
/// Each figure takes the column after the last of those that lead to it. Flows that leave to the right join figures
/// into rows, and each row goes just below all that is already in its columns. Rows are placed depth first, and those
/// that branch off further right come first, so a flow that drops to its row meets no figure. A flow to a figure in
/// another row runs to the gap before that figure's column, and there up or down.
[[nodiscard]] GridSize arrange(std::vector<Figure>& figures, Process& process, std::size_t lanes);

}  // namespace skald::compiler::bpmn
