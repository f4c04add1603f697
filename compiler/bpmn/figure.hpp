#pragma once

#include <optional>
#include <vector>

#include "compiler/bpmn/process.hpp"

namespace skald::compiler::bpmn {

/// Where a flow leaves a figure.
struct Outlet {
  Flow* flow = nullptr;
  std::size_t target = 0;  ///< A figure of the same scope.
  bool leadsBack = false;
  Point point;
};

/// An element with all that moves with it: its label, its boundary events, their labels and its undo.
struct Figure {
  Element* element = nullptr;
  std::vector<Element*> events;
  std::vector<Outlet> outlets;

  // Set by `shapeFigure`, from the middle of the element's left side.
  std::optional<Outlet> straight;  ///< It leaves to the right.
  std::vector<Outlet> drops;       ///< They leave downwards, and the first turns highest.
  Bounds extent;
  std::vector<Bounds*> parts;
};

inline constexpr int labelWidth = 90;

/// Of a label that stands apart from its shape; it is empty without text.
[[nodiscard]] Bounds labelFor(const std::string& text);

/// Arranges the parts of a figure. The size of a sub-process must be set, and grows if its boundary needs that.
void shapeFigure(Figure& figure, Process& process);

}  // namespace skald::compiler::bpmn
