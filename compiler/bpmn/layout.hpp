#pragma once

#include <span>

#include "compiler/bpmn/process.hpp"

namespace skald::compiler::bpmn {

/// Sets all bounds and routes, with the pools one below the other. No two shapes or labels overlap, and no flow
/// passes through one. Shortens names that no label could hold, and keeps them whole in the documentation.
void layOut(std::span<Process> processes);

}  // namespace skald::compiler::bpmn
