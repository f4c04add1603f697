#pragma once

#include <optional>

#include "compiler/flow/calls.hpp"

namespace skald::compiler::flow {

/// Data can record how calls went and which handlers ran, and a condition on such data may rule a path out.
enum class Doubt : std::uint8_t {
  Suspect,  ///< Follow the path, unless it is certainly ruled out.
  Trust,    ///< Assume that the condition rules it out.
};

/// A read of a data field that has no default.
struct Read {
  SlotId slot;
  Span span;
};
using Reads = std::vector<Read>;

/// Nothing where no path leads.
using Outcome = std::optional<Effect>;

/// A move or `commit`, with what has happened between the start of the block and it.
struct Stop {
  const Statement* statement = nullptr;
  Effect before;
};

/// A block's part in the analysis. An action is summed up once and never inlined.
struct Summary {
  Reads reads;  ///< Of what the block has not assigned itself.
  std::vector<Stop> stops;
  Outcome finish = Effect{};
};

struct Fork {
  Reads reads;
  Outcome yes;
  Outcome no;
};

/// Where code runs.
struct Setting {
  std::uint32_t depth = 0;      ///< Of the state that owns its calls.
  std::optional<StateId> leaf;  ///< It decides `in(..)`.
  bool timeout = false;

  auto operator<=>(const Setting&) const = default;
};

/// Results stay valid as long as this does.
class Summaries {
 public:
  Summaries(const Shape& shape, const Calls& calls, Doubt doubt);

  const Summary& of(const Block& block, Setting setting);
  /// For an expression that is not a condition, only `reads` has a meaning.
  const Fork& of(ExprId condition, Setting setting);
  /// What the handlers of a command's success replies assign, among those that can stay in `owner`.
  std::set<SlotId> assignedOnSuccess(StateId owner, MessageId command);

  /// From here on only code that runs after a `start` is summed up, so what all starts assign needs no following.
  void leaveStarts();

 private:
  Summary sumUp(const Block& block, const Setting& setting);
  Summary sumUp(const Statement& statement, const Setting& setting);
  Summary sumUp(const model::If& branch, const Setting& setting);
  Summary sumUp(const model::For& loop, const Setting& setting);
  void read(ExprId expr, const Effect& before, const Setting& setting, Reads& reads);
  Fork fork(ExprId condition, const Effect& before, const Setting& setting);
  Fork forkOnAtom(ExprId condition, const Setting& setting);
  Fork forkOnSuccess(MessageId command);
  Fork forkOnData(ExprId condition, const Setting& setting);
  Fork forkOnFlag(SlotId flag, Fork ways);
  bool isFlag(SlotId slot) const;
  std::optional<MessageId> successRecordedBy(const Items& writers) const;
  const Effect& trustIn(SlotId slot, bool timeout);
  std::vector<MessageId> commandsSettledBy(const OwnedItem& owned) const;

  const Shape& shape_;
  const Calls& calls_;
  Doubt doubt_;
  std::set<SlotId> alwaysAssigned_;
  std::map<SlotId, Items> writers_;
  std::set<SlotId> writtenElsewhere_;  ///< By something that is not an item.
  std::map<std::pair<const Block*, Setting>, Summary> blocks_;
  std::map<std::pair<ExprId, Setting>, Fork> forks_;
  std::map<std::pair<SlotId, bool>, Effect> trusted_;
};

}  // namespace skald::compiler::flow
