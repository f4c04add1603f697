#pragma once

#include <algorithm>
#include <span>

#include "runtime/core/builtins.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/operations.hpp"

// The operations that count against a step's effort. The VM and generated C++ share them, so that both reach the limit
// at the same point.

namespace skald {

inline constexpr std::size_t instructionsPerIteration = 32;
inline constexpr std::size_t bulkBytesPerIteration = 512;  // copied or compared

/// Each turn of a loop also pays for the length of its body.
[[nodiscard]] constexpr std::uint64_t effortToRepeat(std::size_t instructions) {
  return 1 + instructions / instructionsPerIteration;
}

[[nodiscard]] inline std::uint64_t effortToInvoke(const Function& callee) {
  return effortToRepeat(callee.registers + callee.code.size());
}

inline void spendOnComparing(Context& context, const Value& left, const Value& right) {
  const std::size_t bytes = std::min(left.weight(), right.weight());
  if (bytes >= bulkBytesPerIteration) context.spend(bytes / bulkBytesPerIteration);
}

[[nodiscard]] inline Value add(Context& context, const Value& left, const Value& right) {
  if (left.kind() == Kind::Int && right.kind() == Kind::Int) return Value::integer(add(left.asInt(), right.asInt()));
  // A list's left side is shared, not copied.
  context.spend(left.isCollection() ? effortOf(right) : (left.weight() + right.weight()) / bulkBytesPerIteration);
  return add(left, right);
}

[[nodiscard]] Value applyBuiltin(Context& context, Builtin builtin, std::span<const Value> arguments);
void removeItem(Context& context, Value& collection, const Value& item);
/// As it appears inside a string.
[[nodiscard]] Value toText(Context& context, const Program& program, TypeId type, const Value& value);
/// Consumes the items. A map's keys and values alternate.
[[nodiscard]] Value makeCollection(Kind kind, std::span<Value> items);

[[noreturn]] void failForCallDepth();

}  // namespace skald
