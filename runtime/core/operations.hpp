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

[[noreturn]] void failForOverflow(std::int64_t left, char operation, std::int64_t right);
[[noreturn]] void failForZeroDivisor();

[[nodiscard]] inline std::int64_t checkedDivisor(std::int64_t divisor) {
  if (divisor == 0) failForZeroDivisor();
  return divisor;
}

[[nodiscard]] inline std::int64_t add(std::int64_t left, std::int64_t right) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(left, right, &sum)) failForOverflow(left, '+', right);
  return sum;
}

[[nodiscard]] inline std::int64_t subtract(std::int64_t left, std::int64_t right) {
  std::int64_t difference = 0;
  if (__builtin_sub_overflow(left, right, &difference)) failForOverflow(left, '-', right);
  return difference;
}

[[nodiscard]] inline std::int64_t multiply(std::int64_t left, std::int64_t right) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(left, right, &product)) failForOverflow(left, '*', right);
  return product;
}

[[nodiscard]] inline std::int64_t divide(std::int64_t left, std::int64_t right) {
  if (left == INT64_MIN && right == -1) failForOverflow(left, '/', right);
  return left / checkedDivisor(right);
}

/// The processor traps on the lowest int % -1.
[[nodiscard]] inline std::int64_t remainder(std::int64_t left, std::int64_t right) {
  return right == -1 ? 0 : left % checkedDivisor(right);
}

}  // namespace skald
