#pragma once

#include "runtime/core/value.hpp"

// The checked arithmetic that the VM, constant folding and generated C++ share. Each throws `Failure`.
// An int meeting a decimal widens; int / int truncates. Also: string + string, list + list, timestamp ± duration,
// timestamp - timestamp, duration ± duration, duration * number, number * duration, duration / number,
// duration / duration (an int) and duration % duration.

namespace skald {

[[nodiscard]] Value add(const Value& left, const Value& right);
[[nodiscard]] Value subtract(const Value& left, const Value& right);
[[nodiscard]] Value multiply(const Value& left, const Value& right);
[[nodiscard]] Value divide(const Value& left, const Value& right);
[[nodiscard]] Value remainder(const Value& left, const Value& right);
[[nodiscard]] Value negate(const Value& operand);

}  // namespace skald
