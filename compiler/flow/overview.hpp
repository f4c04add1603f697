#pragma once

#include "compiler/flow/shape.hpp"

namespace skald::compiler::flow {

/// What the flow analysis knows that tables and diagrams show.
class Overview {
 public:
  explicit Overview(const Shape& shape);

  /// The undo commands that some `compensate`s in the items or entry of `owner` may send, in the order of sending.
  [[nodiscard]] std::vector<MessageId> undosOf(StateId owner, const std::vector<const Statement*>& moves) const;
  /// Whether an instance can rest in the leaf.
  [[nodiscard]] bool waitsIn(StateId leaf) const { return waiting_.contains(leaf); }
  /// The calls that can be open while it does, as their state and command.
  [[nodiscard]] const std::vector<std::pair<StateId, MessageId>>& openIn(StateId leaf) const {
    return open_[leaf.index];
  }

 private:
  std::map<std::pair<StateId, const Statement*>, std::set<MessageId>> undone_;
  /// Of each command that has an undo: how late it is called, and that undo.
  std::multimap<MessageId, std::pair<std::pair<std::uint32_t, CallSiteId>, MessageId>> undos_;
  std::set<StateId> waiting_;
  std::vector<std::vector<std::pair<StateId, MessageId>>> open_;
};

}  // namespace skald::compiler::flow
