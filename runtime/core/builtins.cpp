#include "runtime/core/builtins.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <list>

#include "runtime/core/calendar.hpp"
#include "runtime/core/failure.hpp"
#include "runtime/core/operations.hpp"
#include "runtime/core/unicode.hpp"
#include "runtime/core/value_text.hpp"

namespace skald {
namespace {

std::int64_t countOf(const Value& value) {
  return static_cast<std::int64_t>(value.isCollection() ? value.size() : countCodePoints(value.asText()));
}

std::size_t atLeastZero(const Value& count) {
  return static_cast<std::size_t>(std::max<std::int64_t>(count.asInt(), 0));
}

/// Linear in the text, which `std::string_view::find` is not.
std::size_t findText(std::string_view text, std::string_view part) {
  if (part.empty()) return 0;
  const auto* found = static_cast<const char*>(memmem(text.data(), text.size(), part.data(), part.size()));
  return found != nullptr ? static_cast<std::size_t>(found - text.data()) : std::string_view::npos;
}

bool holdsItem(const Value& whole, const Value& part) {
  if (!whole.isCollection()) return findText(whole.asText(), part.asText()) != std::string_view::npos;
  if (whole.kind() != Kind::List) return whole.entries().contains(part);
  for (const auto& entry : whole.entries()) {
    if (entry.value == part) return true;
  }
  return false;
}

Value lookUpItem(const Value& collection, const Value& where) {
  if (collection.kind() != Kind::Map) return collection.item(where.asInt());
  const Value* found = collection.entries().find(where);
  return found != nullptr ? *found : Value{};
}

Value extremeItem(const Value& collection, auto beats) {
  const Value* best = nullptr;
  for (const auto& entry : collection.entries()) {
    const Value& item = collection.itemIn(entry);
    if (best == nullptr || beats(item, *best)) best = &item;
  }
  return best != nullptr ? *best : Value{};
}

Value sumItems(const Value& collection, Value total) {
  for (const auto& entry : collection.entries()) total = add(total, collection.itemIn(entry));
  return total;
}

Value collectItems(Kind kind, const Value& source) {
  if (source.kind() == kind) return source;
  Value result = Value::collection(kind);
  for (const auto& entry : source.entries()) result.add(source.itemIn(entry));
  return result;
}

Value mapValues(const Value& map) {
  Value list = Value::collection(Kind::List);
  for (const auto& entry : map.entries()) list.add(entry.value);
  return list;
}

Value reorderItems(const Value& collection, auto reorder) {
  std::list<Value> items;
  for (const auto& entry : collection.entries()) items.push_back(collection.itemIn(entry));
  reorder(items);
  Value list = Value::collection(Kind::List);
  for (Value& item : items) list.add(std::move(item));
  return list;
}

Value sliceItems(const Value& collection, std::size_t start, std::size_t end) {
  Value list = Value::collection(Kind::List);
  for (end = std::min(end, collection.size()); start < end; ++start) {
    list.add(collection.itemIn(collection.entries().at(start)));
  }
  return list;
}

Value countUpTo(std::int64_t end) {
  Value list = Value::collection(Kind::List);
  for (std::int64_t number = 0; number < end; ++number) list.add(Value::integer(number));
  return list;
}

void appendWithinLimit(std::string& out, std::string_view separator, std::string_view part) {
  checkTextSize(out.size() + separator.size() + part.size());
  out.append(separator).append(part);
}

Value joinItems(const Value& collection, std::string_view separator) {
  std::string out;
  std::string_view before;
  for (const auto& entry : collection.entries()) {
    appendWithinLimit(out, std::exchange(before, separator), collection.itemIn(entry).asText());
  }
  return Value::string(out);
}

/// An empty separator splits between code points.
void forEachPiece(std::string_view text, std::string_view separator, auto visit) {
  while (true) {
    const std::size_t end = separator.empty() ? firstCodePoints(text, 1).size() : findText(text, separator);
    if (end >= text.size()) return visit(text);
    visit(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
}

Value splitText(std::string_view text, std::string_view separator) {
  Value list = Value::collection(Kind::List);
  if (text.empty() && separator.empty()) return list;
  forEachPiece(text, separator, [&](std::string_view piece) { list.add(Value::string(piece)); });
  return list;
}

Value replaceText(std::string_view text, std::string_view old, std::string_view replacement) {
  if (old.empty()) return Value::string(text);
  std::string out;
  std::string_view before;
  forEachPiece(text, old,
               [&](std::string_view piece) { appendWithinLimit(out, std::exchange(before, replacement), piece); });
  return Value::string(out);
}

Value cutText(std::string_view text, std::size_t start, std::size_t end) {
  text = firstCodePoints(text, end);
  return Value::string(text.substr(firstCodePoints(text, start).size()));
}

Value parseAs(Kind kind, const Value& text) {
  return parseScalar({.kind = kind}, trimSpace(text.asText())).value_or(Value{});
}

Value absoluteOf(const Value& value) {
  const bool negative = value.kind() == Kind::Duration ? value.asDuration() < Duration{} : value.asDecimal() < 0;
  return negative ? negate(value) : value;
}

Value wholePartOf(const Decimal& number) {
  const auto whole = number.round(0, Decimal::Rounding::TowardZero).exactInt();
  if (!whole) throw Failure{fmt::format("integer overflow: {} does not fit in an int", number.text())};
  return Value::integer(*whole);
}

Value roundTo(const Value& number, const Value& places, Decimal::Rounding rounding) {
  return Value::decimal(number.asDecimal().round(places.asInt(), rounding));
}

Value applyCalendar(Builtin builtin, std::span<const Value> arguments) {
  const Calendar calendar{arguments.back().asText()};
  const Instant instant = arguments[0].asTimestamp();
  switch (builtin) {
    case Builtin::AddDays: return Value::timestamp(calendar.addDays(instant, arguments[1].asInt()));
    case Builtin::AddMonths: return Value::timestamp(calendar.addMonths(instant, arguments[1].asInt()));
    case Builtin::AddBusinessDays: return Value::timestamp(calendar.addBusinessDays(instant, arguments[1].asInt()));
    case Builtin::NextAt: return Value::timestamp(calendar.nextAt(instant, arguments[1].asText()));
    case Builtin::Weekday: return Value::integer(calendar.weekday(instant));
    default: return Value::string(calendar.localDate(instant));
  }
}

}  // namespace

std::uint32_t arityOf(Builtin builtin) {
  using enum Builtin;
  // clang-format off
  switch (builtin) {
    case Size: case IsEmpty: case First: case Last: case Min: case Max: case Keys: case Values: case ToList: case ToSet:
    case Sorted: case Reversed: case Range: case Abs: case ToDecimal: case ToInt: case Upper: case Lower: case Trim:
    case ParseInt: case ParseDecimal: case ParseUuid:
      return 1;
    case Contains: case Index: case ItemAt: case Sum: case Take: case Drop: case Join: case Lesser: case Greater:
    case Round: case RoundEven: case Floor: case Ceil: case StartsWith: case EndsWith: case Split: case Weekday:
    case LocalDate:
      return 2;
    case Substring: case Replace: case AddDays: case AddMonths: case AddBusinessDays: case NextAt:
      return 3;
  }
  // clang-format on
  throw Failure{"unknown builtin"};
}

Value applyBuiltin(Builtin builtin, std::span<const Value> arguments) {
  using enum Builtin;
  if (arguments.size() != arityOf(builtin)) throw Failure{"a builtin was given the wrong number of arguments"};
  const Value& self = arguments[0];
  switch (builtin) {
    case Size: return Value::integer(countOf(self));
    case IsEmpty: return Value::boolean(self.isCollection() ? self.size() == 0 : self.asText().empty());
    case Contains: return Value::boolean(holdsItem(self, arguments[1]));
    case Index: return lookUpItem(self, arguments[1]);
    case ItemAt: return self.item(arguments[1].asInt());
    case First: return self.size() > 0 ? self.item(0) : Value{};
    case Last: return self.size() > 0 ? self.itemIn(self.entries().last()) : Value{};
    case Min: return extremeItem(self, std::less{});
    case Max: return extremeItem(self, std::greater{});
    case Sum: return sumItems(self, arguments[1]);
    case Keys:
    case ToList: return collectItems(Kind::List, self);
    case Values: return mapValues(self);
    case ToSet: return collectItems(Kind::Set, self);
    case Sorted: return reorderItems(self, [](auto& items) { items.sort(); });
    case Reversed: return reorderItems(self, [](auto& items) { items.reverse(); });
    case Take: return sliceItems(self, 0, atLeastZero(arguments[1]));
    case Drop: return sliceItems(self, atLeastZero(arguments[1]), SIZE_MAX);
    case Join: return joinItems(self, arguments[1].asText());
    case Range: return countUpTo(self.asInt());
    case Lesser: return std::min(self, arguments[1]);
    case Greater: return std::max(self, arguments[1]);
    case Abs: return absoluteOf(self);
    case ToDecimal: return self.isNone() ? self : Value::decimal(self.asDecimal());
    case ToInt: return wholePartOf(self.asDecimal());
    case Round: return roundTo(self, arguments[1], Decimal::Rounding::HalfAwayFromZero);
    case RoundEven: return roundTo(self, arguments[1], Decimal::Rounding::HalfEven);
    case Floor: return roundTo(self, arguments[1], Decimal::Rounding::Floor);
    case Ceil: return roundTo(self, arguments[1], Decimal::Rounding::Ceiling);
    case Upper: return Value::string(upperCase(self.asText()));
    case Lower: return Value::string(lowerCase(self.asText()));
    case Trim: return Value::string(trimSpace(self.asText()));
    case StartsWith: return Value::boolean(self.asText().starts_with(arguments[1].asText()));
    case EndsWith: return Value::boolean(self.asText().ends_with(arguments[1].asText()));
    case Substring: return cutText(self.asText(), atLeastZero(arguments[1]), atLeastZero(arguments[2]));
    case Replace: return replaceText(self.asText(), arguments[1].asText(), arguments[2].asText());
    case Split: return splitText(self.asText(), arguments[1].asText());
    case ParseInt: return parseAs(Kind::Int, self);
    case ParseDecimal: return parseAs(Kind::Decimal, self);
    case ParseUuid: return parseAs(Kind::Uuid, self);
    case AddDays:
    case AddMonths:
    case AddBusinessDays:
    case NextAt:
    case Weekday:
    case LocalDate: break;
  }
  return applyCalendar(builtin, arguments);
}

std::uint64_t effortOf(const Value& value) {
  constexpr std::size_t bytesPerIteration = 32;
  if (value.isCollection()) return value.size();
  return value.kind() == Kind::String ? value.asText().size() / bytesPerIteration : 0;
}

std::uint64_t effortOf(Builtin builtin, const Value& firstArgument, const Value& result) {
  using enum Builtin;
  switch (builtin) {
    case IsEmpty:
    case Index:
    case ItemAt:
    case First:
    case Last:
    case StartsWith:
    case EndsWith: return 0;
    case Size: return firstArgument.isCollection() ? 0 : effortOf(firstArgument);
    case Contains: return firstArgument.kind() > Kind::List ? 0 : effortOf(firstArgument);
    case Take:
    case Drop: return effortOf(result);
    default: return effortOf(firstArgument) + effortOf(result);
  }
}

}  // namespace skald
