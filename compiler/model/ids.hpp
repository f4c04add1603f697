#pragma once

#include <string>

#include "compiler/source/source.hpp"
#include "runtime/core/id.hpp"

namespace skald::compiler::model {

struct Type;
struct Record;
struct Enum;
struct Message;
struct Service;
struct Policy;
struct Constant;
struct Function;
struct Local;
struct Expr;
struct Saga;
struct Slot;
struct State;
struct Action;
struct CallSite;
struct Deadline;

// Rows of the `Model`.
using TypeId = Id<Type>;
using RecordId = Id<Record>;
using EnumId = Id<Enum>;
using MessageId = Id<Message>;
using ServiceId = Id<Service>;
using PolicyId = Id<Policy>;
using ConstantId = Id<Constant>;
using FunctionId = Id<Function>;
using LocalId = Id<Local>;
using ExprId = Id<Expr>;
using SagaId = Id<Saga>;

// Rows of one `Saga`.
using SlotId = Id<Slot>;
using StateId = Id<State>;
using ActionId = Id<Action>;
using CallSiteId = Id<CallSite>;
using DeadlineId = Id<Deadline>;

/// What all named declarations have.
struct Declared {
  std::string name;
  Span span;        ///< Of the name.
  std::string doc;  ///< The `///` lines before it, without the slashes.
};

/// One mention of a declaration.
template <class RowId>
struct Use {
  RowId id;
  Span span;
};

}  // namespace skald::compiler::model
