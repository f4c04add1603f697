#pragma once

#include <span>

#include "compiler/flow/shape.hpp"

namespace skald::compiler::flow {

struct Possibility {
  bool excluded = false;  ///< No data makes all tests go their way.
  bool shown = false;     ///< Some values of `unknowns` do, if those are independent of each other.
  std::vector<ExprId> unknowns;
};

/// Decides small combinations of `&&`, `||`, `!` and comparisons that are evaluated on the same data and message.
/// It leaves larger ones open.
[[nodiscard]] Possibility possibilityOf(const model::Model& model, std::span<const Test> tests);

/// Whether one of the items always fits, so that nothing after them is tried.
[[nodiscard]] bool oneAlwaysFits(const model::Model& model, std::span<const OwnedItem> items);

/// Whether a block can run past its last statement. `if a { goto A }  if !a { goto B }` cannot.
[[nodiscard]] bool mayRunThrough(const Shape& shape, const Block& block);

}  // namespace skald::compiler::flow
