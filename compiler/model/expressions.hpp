#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "compiler/model/ids.hpp"
#include "runtime/core/builtins.hpp"
#include "runtime/core/value.hpp"

namespace skald::compiler::model {

/// A parameter, `let`, loop variable or bound message. Each belongs to one function, action, item or other body.
struct Local : Declared {
  TypeId type;
};

/// A scalar, enum case or `none`. A field default that a record literal leaves out may be any value.
struct Literal {
  Value value;
};
struct ReadConstant {
  ConstantId constant;
};
struct ReadLocal {
  LocalId local;
};
struct ReadSlot {
  SlotId slot;
};

enum class ContextValue : std::uint8_t {
  Now,
  NewId,
  MetaId,
  MetaActor,
  MetaTime,
  MetaHeaders,
  Request,  ///< The record of the command that is being answered or that faulted.
  Result,   ///< In the arguments of an undo: an optional of the call's `Message::result`.
};
struct ReadContext {
  ContextValue value;
};
struct InState {
  StateId state;
};
struct Succeeded {
  MessageId command;
};
struct Undone {
  MessageId command;
};

struct ReadField {
  ExprId record;
  std::uint32_t field = 0;
};
/// `a?.b`: `none` if `subject` is, else `access` with `present` bound to the subject's content.
/// `access` has the type of the whole expression.
struct IfPresent {
  ExprId subject;
  LocalId present;
  ExprId access;
};
/// A list's element, failing when out of range, or a map's optional value.
struct Index {
  ExprId collection;
  ExprId index;
};

enum class UnaryOperator : std::uint8_t { Negate, Not };
struct Unary {
  UnaryOperator op;
  ExprId operand;
};

/// Both sides of a comparison have one type, as have two numbers. The other arithmetic is timestamp ± duration,
/// duration + timestamp, timestamp - timestamp, any of them but `*` on two durations, and a duration
/// times or divided by a number.
enum class BinaryOperator : std::uint8_t {
  Add,  ///< Also joins two strings or two lists.
  Subtract,
  Multiply,
  Divide,
  Remainder,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  In,  ///< An element of a list or set, a key of a map, or a part of a string.
  // These compute their right side only when they need it.
  And,
  Or,
  OrElse,  ///< `a ?? b`. The left side is an optional of the result's type, or has that type.
};
struct Binary {
  BinaryOperator op;
  ExprId left;
  ExprId right;
};
struct Conditional {
  ExprId condition;
  ExprId whenTrue;
  ExprId whenFalse;
};

enum class Conversion : std::uint8_t {
  IntToDecimal,
  Wrap,    ///< `T` to `T?`.
  Unwrap,  ///< `T?` to `T`, where a check has shown that the value is there.
  ToText,  ///< Any value to a string, as `"${x}"` shows it. The operand's type gives the names of enum cases.
};
struct Convert {
  Conversion conversion;
  ExprId operand;
};
/// All parts are strings.
struct Interpolate {
  std::vector<ExprId> parts;
};

/// A list or a set, as the expression's type says.
struct MakeCollection {
  std::vector<ExprId> elements;
};
struct MakeMap {
  std::vector<std::pair<ExprId, ExprId>> entries;
};
/// One value for each field in declared order, defaults filled in.
struct MakeRecord {
  RecordId record;
  std::vector<ExprId> fields;
};

struct CallFunction {
  FunctionId function;
  std::vector<ExprId> arguments;
};
/// A method's receiver is the first argument.
struct CallBuiltin {
  Builtin builtin;
  std::vector<ExprId> arguments;
};

enum class Iteration : std::uint8_t { Map, Filter, Any, All, Count };
/// A method that takes `element => body`, on a list or set. `Map` gives a list, `Filter` the collection's own type.
struct Iterate {
  Iteration iteration;
  ExprId collection;
  LocalId element;
  ExprId body;
};

/// Stands where an error was reported.
struct Invalid {};

struct Expr {
  Span span;
  TypeId type;
  std::variant<Invalid, Literal, ReadConstant, ReadLocal, ReadSlot, ReadContext, InState, Succeeded, Undone, ReadField,
               IfPresent, Index, Unary, Binary, Conditional, Convert, Interpolate, MakeCollection, MakeMap, MakeRecord,
               CallFunction, CallBuiltin, Iterate>
      node;
};

/// The expressions directly inside one, in the order in which they are computed.
[[nodiscard]] std::vector<ExprId> operandsOf(const Expr& expr);

struct Constant : Declared {
  TypeId type;
  Value value;
};

/// It reads nothing but its parameters, constants and `now`, and never reaches itself.
struct Function : Declared {
  std::vector<LocalId> parameters;
  TypeId result;
  ExprId body;
};

}  // namespace skald::compiler::model
