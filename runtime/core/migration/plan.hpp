#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "runtime/core/migration/code_outline.hpp"
#include "runtime/core/result.hpp"

namespace skald {

/// Why a migration is unsafe.
struct Hazard {
  std::string subject;  // the state or field, by name
  std::string message;
  std::string help;
};

/// What a migration needs to know of one state's code.
struct StateOutline {
  struct Timing {
    std::uint64_t digest = 0;  // of the expression
    bool moves = false;
  };

  bool isLeaf = true;
  CodeOutline code;
  std::set<std::string_view> calls;  // by wire name
  std::set<MessageId> entryCalls;    // those that entering it is sure to make
  std::set<SlotId> timeReads;        // what its timers and deadlines are computed from
  std::vector<Timing> timers;
};

/// How instances get from one version to a higher one, and whether that is safe. It refers to both programs.
struct MigrationPlan {
  struct Target {
    StateId state;
    bool enter = false;
  };
  struct Carry {
    SlotId source;
    bool converts = false;
  };

  /// With no block for `older`, states and fields carry over by name alone.
  MigrationPlan(const Program& older, const Program& newer);

  const Program& from;
  const Program& to;
  const Migration* block;
  std::vector<std::optional<Target>> targets;  // for each old state
  std::vector<std::optional<Carry>> carries;   // for each new field
  std::vector<StateOutline> oldStates;
  std::vector<StateOutline> newStates;
  std::vector<bool> sameDeadlines;  // for each old one: whether the new one of its name has the same time
  std::vector<Hazard> hazards;

  /// Which of an old leaf's chain becomes `heir` in the new leaf's chain, by position.
  [[nodiscard]] std::optional<std::size_t> forerunnerOf(StateId heir, std::span<const StateId> oldChain) const;
  /// The states that an instance in this old leaf is in once it has migrated, before any is entered.
  [[nodiscard]] std::vector<StateId> keptStates(StateId oldLeaf) const;
  /// Which of `kept` waits from now on for a call that `owner` made, by position.
  [[nodiscard]] std::optional<std::size_t> newOwner(StateId owner, std::string_view command,
                                                    std::span<const StateId> kept) const;
  /// The join of `kept` that takes over from an old one: the position of its state, and of the item there.
  [[nodiscard]] std::optional<std::pair<std::size_t, std::uint32_t>> newJoin(const Item& join,
                                                                             std::span<const StateId> kept) const;
  /// The fields that must have values for it to go on from there.
  [[nodiscard]] std::set<SlotId> neededAt(StateId newLeaf, std::span<const StateId> kept) const;
  /// `unsafe_migration`, with every hazard.
  [[nodiscard]] Problem refusal() const;
};

[[nodiscard]] const Migration* blockFrom(const Program& older, const Program& newer);
[[nodiscard]] std::optional<SlotId> slotNamed(const Program& program, std::string_view name);
[[nodiscard]] std::optional<StateId> stateNamed(const Program& program, std::string_view name);
[[nodiscard]] std::optional<DeadlineId> deadlineNamed(const Program& program, std::string_view name);

}  // namespace skald
