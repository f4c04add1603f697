#pragma once

#include "runtime/core/step/turn.hpp"

// Finding the item that a message or a fault fits, and running it.

namespace skald::stepping {

/// A message in the shape that the instance's version declares.
struct Reading {
  MessageId type;
  Value payload;
  Value request;  // of a reply
};

struct Choice {
  const Item* item = nullptr;  // null if the state says nothing about the message
  StateId state;
  std::size_t depth = Intents::noOwner;
  const Value* alreadyHeld = nullptr;  // a join has its message of this type, until the others come
  bool conditional = false;            // other data could have given another choice

  [[nodiscard]] bool is(ItemKind kind) const { return item != nullptr && item->kind == kind; }
  [[nodiscard]] bool defers() const { return is(ItemKind::Defer) || alreadyHeld != nullptr; }
};

/// The innermost item that fits, in source order. It changes nothing. The problem is that of a guard that failed.
[[nodiscard]] Result<Choice> choose(Turn& turn, const Reading& reading);

/// Runs a chosen handler or join.
[[nodiscard]] std::optional<Move> handle(Turn& turn, const Choice& choice, Reading reading);

/// Runs the `on fault` that fits, if there is one.
[[nodiscard]] std::optional<Move> handleFault(Turn& turn, Number number);

[[nodiscard]] Problem illegalTransition(const Turn& turn, std::string_view messageName, const Choice& choice);

}  // namespace skald::stepping
