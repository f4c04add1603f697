#pragma once

#include <cstdint>

namespace skald {

/// The instructions of a register machine. `a`, `b` and `c` are the operands and `r[x]` is a register; a function's
/// arguments arrive in its first registers, and the others start as `none`. Running off the end returns `none`.
/// The numbers are part of the bytecode format, so new ones go last.
enum class Op : std::uint8_t {
  Constant,    // r[a] = constants[b]
  Copy,        // r[a] = r[b]
  Take,        // r[a] = r[b], leaving none, so that the value can change in place
  LoadSlot,    // r[a] = data[b]
  TakeSlot,    // r[a] = data[b], leaving none
  StoreSlot,   // data[a] = r[b], leaving none
  LoadKey,     // r[a] = the instance's key
  GetField,    // r[a] = field c of r[b]
  SetField,    // field b of r[a] = r[c]
  MakeRecord,  // r[a] = a record of the c registers from b, which it consumes
  MakeList,    // likewise
  MakeSet,     // likewise
  MakeMap,     // likewise: keys and values alternate, and c counts both
  AddItem,     // r[a].add(r[b])
  RemoveItem,  // r[a].remove(r[b])
  PutItem,     // r[a][r[b]] = r[c]
  Not,         // r[a] = !r[b]
  Negate,      // r[a] = -r[b]
  Add,         // r[a] = r[b] + r[c], and so on down to LessEqual
  Subtract,
  Multiply,
  Divide,
  Remainder,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Format,      // r[a] = r[b], of type c, as it appears inside a string
  Apply,       // r[a] = builtin b of the registers from c, which it consumes
  Invoke,      // r[a] = function b of the registers from c, which it consumes
  Jump,        // to instruction a
  JumpIf,      // to a if r[b]
  JumpUnless,  // to a unless r[b]
  JumpIfNone,  // to a if r[b] is none
  JumpIfSome,  // to a unless r[b] is none
  Next,        // r[b] is a collection and r[b+1] an int: jump to a at the end, else r[c] = r[b].item(r[b+1]++)
  Return,      // r[a]
  Now,         // r[a] = now
  NewId,       // r[a] = newId()
  Meta,        // r[a] = the `MetaField` b
  InState,     // r[a] = in(state b)
  Succeeded,   // r[a] = succeeded(message b)
  Undone,      // r[a] = undone(message b)
  Publish,     // message a with the record r[b]
  Send,        // likewise
  Reply,       // likewise
  Call,        // call site a: takes the command from r[b] and the undo's captures from r[b+1]; r[b+2] is the limit
  Commit,
  // These end the handler, through any actions that it is inside. r[b] is the reason, or none.
  Goto,        // to state a; c numbers it for traces
  Compensate,  // by rollback a
  Reject,
};

inline constexpr std::uint32_t opCount = static_cast<std::uint32_t>(Op::Reject) + 1;

enum class MetaField : std::uint8_t { Id, Actor, Time, Headers };

struct Instruction {
  Op op = Op::Jump;
  std::uint32_t a = 0;
  std::uint32_t b = 0;
  std::uint32_t c = 0;
};

}  // namespace skald
