#pragma once

#include <string>

#include "compiler/source/source.hpp"
#include "runtime/core/id.hpp"

namespace skald::compiler::model {

// Rows of the `Model`.
using TypeId = Id<struct Type>;
using RecordId = Id<struct Record>;
using EnumId = Id<struct Enum>;
using MessageId = Id<struct Message>;
using ServiceId = Id<struct Service>;
using PolicyId = Id<struct Policy>;
using ConstantId = Id<struct Constant>;
using FunctionId = Id<struct Function>;
using LocalId = Id<struct Local>;
using ExprId = Id<struct Expr>;
using SagaId = Id<struct Saga>;

// Rows of one `Saga`.
using SlotId = Id<struct Slot>;
using StateId = Id<struct State>;
using ActionId = Id<struct Action>;
using CallSiteId = Id<struct CallSite>;
using DeadlineId = Id<struct Deadline>;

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
