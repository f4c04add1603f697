#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "compiler/semantic/workspace.hpp"

// The signatures of the built-in methods. Those that take `x => ...` are in methods.cpp.
namespace skald::compiler::semantic {

/// A type, or a set of them, in terms of the receiver.
enum class Shape : std::uint8_t {
  Bool,
  Int,
  Decimal,
  String,
  Uuid,
  Timestamp,
  Same,      ///< The receiver's type.
  Element,   ///< Of a list or set; the value type of a map.
  Key,       ///< Of a map.
  Elements,  ///< A list of `Element`.
  Keys,      ///< A list of `Key`.
  Members,   ///< A set of `Element`.
  Strings,   ///< A list of strings.
  // Only for receivers.
  Sequence,
  OrderedSequence,
  SummableSequence,
  StringSequence,
  Map,
  Signed,
  Ordered,
};

struct Method {
  std::string_view name;
  Shape receiver;
  Builtin builtin;
  Shape result;
  std::vector<Shape> parameters;
  bool mayGiveNone = false;
};

[[nodiscard]] std::span<const Method> methodTable();
/// A method that the standard library reaches as `builtin.name(receiver, ...)`, or null.
[[nodiscard]] const Method* findCalendarFunction(std::string_view name);
/// The usual spelling of a method that has others, such as `size` for `length`.
[[nodiscard]] std::string_view usualSpelling(std::string_view name);
[[nodiscard]] bool isMethodName(std::string_view name);
/// Whether a method of lists and sets can take `x => ...`.
[[nodiscard]] bool takesLambda(std::string_view name);

[[nodiscard]] bool receives(const Workspace& workspace, Shape shape, TypeId type);
[[nodiscard]] TypeId typeFor(Workspace& workspace, Shape shape, TypeId receiver);

}  // namespace skald::compiler::semantic
