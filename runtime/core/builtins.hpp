#pragma once

#include <cstdint>
#include <span>

#include "runtime/core/value.hpp"

namespace skald {

/// Pure functions of values. The numbers are part of the bytecode format, so new ones go last.
/// A method's receiver is its first argument. Positions and sizes in strings count code points.
enum class Builtin : std::uint8_t {
  Size,          // (collection | string) -> int
  IsEmpty,       // (collection | string) -> bool
  Contains,      // (collection, item or key) -> bool; (string, string) -> bool
  Index,         // (list, int) -> T, failing when out of range; (map, K) -> V?
  ItemAt,        // (collection, int) -> the item, member or key at that position
  First,         // (list | set) -> T?
  Last,          // (list | set) -> T?
  Min,           // (list | set) -> T?
  Max,           // (list | set) -> T?
  Sum,           // (list | set, zero) -> int | decimal | duration
  Keys,          // (map) -> list<K>
  Values,        // (map) -> list<V>
  ToList,        // (list | set) -> list
  ToSet,         // (list | set) -> set
  Sorted,        // (list | set) -> list
  Reversed,      // (list) -> list
  Take,          // (list, int) -> list: at most that many from the front
  Drop,          // (list, int) -> list: all but those
  Join,          // (list | set of string, separator) -> string
  Range,         // (int) -> list<int>: 0 up to but not including it
  Lesser,        // (T, T) -> T
  Greater,       // (T, T) -> T
  Abs,           // (int | decimal | duration)
  ToDecimal,     // (int) -> decimal; none stays none
  ToInt,         // (decimal) -> int, toward zero
  Round,         // (decimal, places) -> decimal, halves away from zero
  RoundEven,     // (decimal, places) -> decimal, halves to even
  Floor,         // (decimal, places) -> decimal
  Ceil,          // (decimal, places) -> decimal
  Upper,         // (string) -> string
  Lower,         // (string) -> string
  Trim,          // (string) -> string
  StartsWith,    // (string, string) -> bool
  EndsWith,      // (string, string) -> bool
  Substring,     // (string, start, end) -> string, both clamped to the string
  Replace,       // (string, old, new) -> string
  Split,         // (string, separator) -> list<string>
  ParseInt,      // (string) -> int?
  ParseDecimal,  // (string) -> decimal?
  ParseUuid,     // (string) -> uuid?
  // Calendar arithmetic in an IANA zone. A local time that summer time skips moves forward by the length of the gap;
  // one that it repeats means its first occurrence.
  AddDays,          // (timestamp, int, zone) -> timestamp
  AddMonths,        // (timestamp, int, zone) -> timestamp, clamped to the month's last day
  AddBusinessDays,  // (timestamp, int, zone) -> timestamp, counting Monday to Friday
  NextAt,           // (timestamp, "09:00", zone) -> the first such local time after it, once a day
  Weekday,          // (timestamp, zone) -> int, Monday being 1
  LocalDate,        // (timestamp, zone) -> string such as "2027-03-27"
};

inline constexpr std::uint32_t builtinCount = static_cast<std::uint32_t>(Builtin::LocalDate) + 1;

[[nodiscard]] std::uint32_t arityOf(Builtin builtin);
/// Throws `Failure`.
[[nodiscard]] Value applyBuiltin(Builtin builtin, std::span<const Value> arguments);
/// What to `Context::spend` for a builtin that gave `result`.
[[nodiscard]] std::uint64_t effortOf(Builtin builtin, const Value& firstArgument, const Value& result);
/// What to spend for going once through a collection or a string. It is zero for anything else.
[[nodiscard]] std::uint64_t effortOf(const Value& value);

}  // namespace skald
