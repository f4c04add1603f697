#pragma once

#include <optional>
#include <span>

#include "runtime/core/program.hpp"

namespace skald::stepping {

/// A guard that is one comparison, such as `e.sequence != last + 1`. Only the order of its sides decides it.
struct SplitGuard {
  Value ofMessage;  // follows from the message alone
  Value ofData;     // follows from the instance's data alone
  bool holds = false;
};

/// Nothing for a guard of another form, or one that fails. Each side may read fields, add and subtract.
[[nodiscard]] std::optional<SplitGuard> splitGuard(const Program& program, FunctionId guard, const Value& message,
                                                   std::span<const Value> data);

}  // namespace skald::stepping
