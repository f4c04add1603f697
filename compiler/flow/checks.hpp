#pragma once

#include "compiler/flow/paths.hpp"

namespace skald::compiler::flow {

/// Handlers and blocks, one at a time: shadowing, calls that are abandoned at once, and moves that must be there.
void checkHandlers(const Shape& shape, Diagnostics& diagnostics);

/// Unreachable states, dead ends, missing timeouts, and messages that find no handler.
void checkStates(const FlowGraph& graph, Paths& paths, Diagnostics& diagnostics);

/// Loops that never wait.
void checkLoops(const FlowGraph& graph, Paths& paths, Diagnostics& diagnostics);

/// Undos, replies and unassigned fields.
void checkFacts(const FlowGraph& graph, Paths& paths, Diagnostics& diagnostics);

/// The names in backticks, as a list in a sentence.
[[nodiscard]] std::string listMessages(const Shape& shape, const std::vector<MessageId>& messages,
                                       std::string_view conjunction);

}  // namespace skald::compiler::flow
