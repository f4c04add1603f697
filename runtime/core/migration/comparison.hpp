#pragma once

#include <string>
#include <vector>

#include "runtime/core/migration/plan.hpp"

// What differs between two versions of a saga, for people to read.

namespace skald {

struct Change {
  enum class Area : std::uint8_t { States, Data, Transitions, Timeouts, Messages };
  enum class Kind : std::uint8_t { Added, Removed, Changed };

  Area area = Area::States;
  Kind kind = Kind::Changed;
  std::string subject;
  std::string detail;
  std::string breaks;  // who would have to change with it: a service, `senders`, `subscribers` or `callers`
};

/// By area. A state or field that the plan maps to another counts as renamed.
[[nodiscard]] std::vector<Change> listChanges(const MigrationPlan& plan);
[[nodiscard]] std::vector<Change> listContractChanges(const Program& older, const Program& newer);

/// A `migrate` block to start from, as source. It guesses by calls and types, and marks what it cannot know.
[[nodiscard]] std::string proposeBlock(const MigrationPlan& plan);

}  // namespace skald
