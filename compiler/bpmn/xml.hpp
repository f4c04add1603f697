#pragma once

#include <span>
#include <string>

#include "compiler/bpmn/process.hpp"

namespace skald::compiler::bpmn {

/// The processes must be laid out.
[[nodiscard]] std::string writeXml(std::span<const Process> processes);

}  // namespace skald::compiler::bpmn
