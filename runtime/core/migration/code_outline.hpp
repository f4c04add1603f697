#pragma once

#include <functional>
#include <set>
#include <string_view>
#include <vector>

#include "runtime/core/program.hpp"

// What a program's code may do, read from its bytecode so that a stored version needs no source.

namespace skald {

/// Of some functions and all that they invoke.
struct CodeOutline {
  std::set<SiteId> calls;
  std::set<MessageId> sends;  // also what it publishes and replies
  std::set<SlotId> reads;
  std::set<SlotId> writes;
  std::set<StateId> gotos;
  std::set<RollbackId> rollbacks;
  bool commits = false;

  [[nodiscard]] bool moves() const { return !gotos.empty() || !rollbacks.empty(); }
};

[[nodiscard]] CodeOutline outlineCode(const Program& program, const std::vector<FunctionId>& functions);

/// Its entry, handlers, timers and deadlines: all that can call or move on the state's behalf.
[[nodiscard]] std::vector<FunctionId> bodiesOf(const Program& program, StateId state);

/// Whether no path reaches the function's end without a call of this command. A loop counts as one that runs.
[[nodiscard]] bool alwaysCalls(const Program& program, FunctionId function, MessageId command);

/// Whether a guard or body of a handler uses `request`.
[[nodiscard]] bool readsRequest(const Program& program, FunctionId function);

/// The names under which a program's states and fields are compared.
struct CodeNames {
  std::function<std::string_view(StateId)> state;
  std::function<std::string_view(SlotId)> slot;
};

[[nodiscard]] CodeNames ownNames(const Program& program);

/// Equal for functions of two programs that do the same, however their tables are numbered.
[[nodiscard]] std::uint64_t digestOfCode(const Program& program, FunctionId function, const CodeNames& names);

/// The states from the root down to this one; a final state stands alone.
[[nodiscard]] std::vector<StateId> chainTo(const Program& program, StateId state);

}  // namespace skald
