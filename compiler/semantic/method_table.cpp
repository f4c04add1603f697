#include "compiler/semantic/method_table.hpp"

namespace skald::compiler::semantic {

std::span<const Method> methodTable() {
  using enum Shape;
  static const std::vector<Method> table{
      {"size", Sequence, Builtin::Size, Int},
      {"size", Map, Builtin::Size, Int},
      {"size", String, Builtin::Size, Int},
      {"isEmpty", Sequence, Builtin::IsEmpty, Bool},
      {"isEmpty", Map, Builtin::IsEmpty, Bool},
      {"isEmpty", String, Builtin::IsEmpty, Bool},
      {"contains", Sequence, Builtin::Contains, Bool, {Element}},
      {"contains", Map, Builtin::Contains, Bool, {Key}},
      {"contains", String, Builtin::Contains, Bool, {String}},
      {"first", Sequence, Builtin::First, Element, {}, true},
      {"last", Sequence, Builtin::Last, Element, {}, true},
      {"min", OrderedSequence, Builtin::Min, Element, {}, true},
      {"max", OrderedSequence, Builtin::Max, Element, {}, true},
      {"sum", SummableSequence, Builtin::Sum, Element},
      {"toList", Sequence, Builtin::ToList, Elements},
      {"toSet", Sequence, Builtin::ToSet, Members},
      {"sorted", OrderedSequence, Builtin::Sorted, Elements},
      {"reversed", Elements, Builtin::Reversed, Same},
      {"take", Elements, Builtin::Take, Same, {Int}},
      {"drop", Elements, Builtin::Drop, Same, {Int}},
      {"join", StringSequence, Builtin::Join, String, {String}},
      {"keys", Map, Builtin::Keys, Keys},
      {"values", Map, Builtin::Values, Elements},
      {"get", Map, Builtin::Index, Element, {Key}, true},
      {"min", Ordered, Builtin::Lesser, Same, {Same}},
      {"max", Ordered, Builtin::Greater, Same, {Same}},
      {"abs", Signed, Builtin::Abs, Same},
      {"toDecimal", Int, Builtin::ToDecimal, Decimal},
      {"toInt", Decimal, Builtin::ToInt, Int},
      {"round", Decimal, Builtin::Round, Decimal, {Int}},
      {"roundEven", Decimal, Builtin::RoundEven, Decimal, {Int}},
      {"floor", Decimal, Builtin::Floor, Decimal, {Int}},
      {"ceil", Decimal, Builtin::Ceil, Decimal, {Int}},
      {"upper", String, Builtin::Upper, String},
      {"lower", String, Builtin::Lower, String},
      {"trim", String, Builtin::Trim, String},
      {"startsWith", String, Builtin::StartsWith, Bool, {String}},
      {"endsWith", String, Builtin::EndsWith, Bool, {String}},
      {"substring", String, Builtin::Substring, String, {Int, Int}},
      {"replace", String, Builtin::Replace, String, {String, String}},
      {"split", String, Builtin::Split, Strings, {String}},
      {"toInt", String, Builtin::ParseInt, Int, {}, true},
      {"toDecimal", String, Builtin::ParseDecimal, Decimal, {}, true},
      {"toUuid", String, Builtin::ParseUuid, Uuid, {}, true},
  };
  return table;
}

const Method* findCalendarFunction(std::string_view name) {
  using enum Shape;
  static const std::vector<Method> table{
      {"addDays", Timestamp, Builtin::AddDays, Timestamp, {Int, String}},
      {"addMonths", Timestamp, Builtin::AddMonths, Timestamp, {Int, String}},
      {"addBusinessDays", Timestamp, Builtin::AddBusinessDays, Timestamp, {Int, String}},
      {"nextAt", Timestamp, Builtin::NextAt, Timestamp, {String, String}},
      {"weekday", Timestamp, Builtin::Weekday, Int, {String}},
      {"localDate", Timestamp, Builtin::LocalDate, String, {String}},
  };
  const auto found = std::ranges::find(table, name, &Method::name);
  return found != table.end() ? &*found : nullptr;
}

std::string_view usualSpelling(std::string_view name) {
  constexpr std::array spellings = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"length", "size"},
      {"count", "size"},
      {"containsKey", "contains"},
      {"toUpper", "upper"},
      {"toUpperCase", "upper"},
      {"toLower", "lower"},
      {"toLowerCase", "lower"},
      {"uppercase", "upper"},
      {"lowercase", "lower"},
      {"ceiling", "ceil"},
      {"find", "first"},
  });
  for (const auto& [other, usual] : spellings) {
    if (other == name) return usual;
  }
  return name;
}

bool takesLambda(std::string_view name) {
  constexpr std::array<std::string_view, 11> names{"map", "filter", "any",   "all",  "count", "sum",
                                                   "min", "max",    "first", "last", "find"};
  return std::ranges::find(names, name) != names.end();
}

bool isMethodName(std::string_view name) {
  return takesLambda(name) || name == "toString" ||
         std::ranges::count(methodTable(), usualSpelling(name), &Method::name) > 0;
}

bool receives(const Workspace& workspace, Shape shape, TypeId type) {
  const auto isSequenceOf = [&](Shape element) {
    return workspace.isSequence(type) && receives(workspace, element, workspace.elementOf(type));
  };
  switch (shape) {
    case Shape::Int: return type == intType;
    case Shape::Decimal: return type == decimalType || type == intType;
    case Shape::String: return type == stringType;
    case Shape::Elements: return workspace.kindOf(type) == TypeKind::List;
    case Shape::Sequence: return workspace.isSequence(type);
    case Shape::OrderedSequence: return isSequenceOf(Shape::Ordered);
    case Shape::SummableSequence: return isSequenceOf(Shape::Signed);
    case Shape::StringSequence: return isSequenceOf(Shape::String);
    case Shape::Map: return workspace.kindOf(type) == TypeKind::Map;
    case Shape::Signed: return type == intType || type == decimalType || type == durationType;
    case Shape::Ordered: return workspace.canBeKey(type) && type != boolType;
    default: return false;
  }
}

TypeId typeFor(Workspace& workspace, Shape shape, TypeId receiver) {
  const model::Type type = workspace.model.types[receiver];
  switch (shape) {
    case Shape::Bool: return boolType;
    case Shape::Int: return intType;
    case Shape::Decimal: return decimalType;
    case Shape::String: return stringType;
    case Shape::Uuid: return uuidType;
    case Shape::Timestamp: return timestampType;
    case Shape::Element: return type.element;
    case Shape::Key: return type.key;
    case Shape::Elements: return workspace.listOf(type.element);
    case Shape::Keys: return workspace.listOf(type.key);
    case Shape::Members: return workspace.setOf(type.element);
    case Shape::Strings: return workspace.listOf(stringType);
    default: return receiver;
  }
}

}  // namespace skald::compiler::semantic
