#pragma once

#include "compiler/graph/diagram.hpp"
#include "compiler/table/transition_table.hpp"
#include "runtime/choreography/declaration.hpp"

namespace skald::compiler {

/// Its reactions, and its messages with who emits and takes each.
[[nodiscard]] table::TransitionTable tabulate(const choreography::Declaration& declared);

/// The reactions grouped by service, with an arrow for each way that a message goes.
[[nodiscard]] graph::Diagram drawChoreography(const choreography::Declaration& declared, const std::string& idPrefix);

}  // namespace skald::compiler
