#include "runtime/core/operations.hpp"

#include <fmt/core.h>

#include "runtime/core/failure.hpp"

namespace skald {
namespace {

constexpr unsigned pairOf(Kind left, Kind right) {
  return static_cast<unsigned>(left) << 8U | static_cast<unsigned>(right);
}

unsigned kindsOf(const Value& left, const Value& right) { return pairOf(left.kind(), right.kind()); }

[[noreturn]] void failForOperands(const Value& left, char operation, const Value& right) {
  throw Failure{
      fmt::format("`{}` cannot combine {} with {}", operation, describe(left.kind()), describe(right.kind()))};
}

void checkNumbers(const Value& left, char operation, const Value& right) {
  if (!left.isNumber() || !right.isNumber()) failForOperands(left, operation, right);
}

Decimal microsecondsOf(const Value& duration) { return duration.asDuration().count(); }

Value nearestDuration(const Decimal& microseconds) {
  const auto whole = microseconds.round(0, Decimal::Rounding::HalfEven).exactInt();
  return Value::duration(whole ? Duration{*whole} : Duration::max());
}

Value concatenate(Value list, const Value& more) {
  for (const auto& entry : more.entries()) list.add(entry.value);
  return list;
}

}  // namespace

void failForOverflow(std::int64_t left, char operation, std::int64_t right) {
  throw Failure{fmt::format("integer overflow in {} {} {}", left, operation, right)};
}

void failForZeroDivisor() { throw Failure{"division by zero"}; }

Value add(const Value& left, const Value& right) {
  using enum Kind;
  switch (kindsOf(left, right)) {
    case pairOf(Int, Int): return Value::integer(add(left.asInt(), right.asInt()));
    case pairOf(String, String): return Value::string(left.asText(), right.asText());
    case pairOf(List, List): return concatenate(left, right);
    case pairOf(Timestamp, Duration): return Value::timestamp(left.asTimestamp() + right.asDuration());
    case pairOf(Duration, Timestamp): return Value::timestamp(right.asTimestamp() + left.asDuration());
    case pairOf(Duration, Duration): return Value::duration(left.asDuration() + right.asDuration());
    default: checkNumbers(left, '+', right); return Value::decimal(left.asDecimal() + right.asDecimal());
  }
}

Value subtract(const Value& left, const Value& right) {
  using enum Kind;
  switch (kindsOf(left, right)) {
    case pairOf(Int, Int): return Value::integer(subtract(left.asInt(), right.asInt()));
    case pairOf(Timestamp, Duration): return Value::timestamp(left.asTimestamp() - right.asDuration());
    case pairOf(Timestamp, Timestamp): return Value::duration(left.asTimestamp() - right.asTimestamp());
    case pairOf(Duration, Duration): return Value::duration(left.asDuration() - right.asDuration());
    default: checkNumbers(left, '-', right); return Value::decimal(left.asDecimal() - right.asDecimal());
  }
}

Value multiply(const Value& left, const Value& right) {
  if (kindsOf(left, right) == pairOf(Kind::Int, Kind::Int)) {
    return Value::integer(multiply(left.asInt(), right.asInt()));
  }
  if (left.kind() == Kind::Duration && right.isNumber())
    return nearestDuration(microsecondsOf(left) * right.asDecimal());
  if (left.isNumber() && right.kind() == Kind::Duration) return multiply(right, left);
  checkNumbers(left, '*', right);
  return Value::decimal(left.asDecimal() * right.asDecimal());
}

Value divide(const Value& left, const Value& right) {
  using enum Kind;
  switch (kindsOf(left, right)) {
    case pairOf(Int, Int): return Value::integer(divide(left.asInt(), right.asInt()));
    case pairOf(Duration, Duration):
      return Value::integer(left.asDuration().count() / checkedDivisor(right.asDuration().count()));
    case pairOf(Duration, Int):
    case pairOf(Duration, Decimal): return nearestDuration(microsecondsOf(left) / right.asDecimal());
    default: checkNumbers(left, '/', right); return Value::decimal(left.asDecimal() / right.asDecimal());
  }
}

Value remainder(const Value& left, const Value& right) {
  using enum Kind;
  switch (kindsOf(left, right)) {
    case pairOf(Int, Int): return Value::integer(remainder(left.asInt(), right.asInt()));
    case pairOf(Duration, Duration):
      return Value::duration(left.asDuration() % checkedDivisor(right.asDuration().count()));
    default: checkNumbers(left, '%', right); return Value::decimal(left.asDecimal() % right.asDecimal());
  }
}

Value negate(const Value& operand) {
  switch (operand.kind()) {
    case Kind::Int: return subtract(Value::integer(0), operand);
    case Kind::Duration: return Value::duration(-operand.asDuration());
    default: return Value::decimal(-operand.asDecimal());
  }
}

}  // namespace skald
