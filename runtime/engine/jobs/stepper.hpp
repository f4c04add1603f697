#pragma once

#include <optional>
#include <vector>

#include "runtime/core/step.hpp"
#include "runtime/engine/workspace.hpp"

namespace skald {

/// Runs a job's steps, and what they mean for other rows: `unique` values must be free, the index must follow, and
/// messages that wait for a value go to the instance that takes it.
class Stepper {
 public:
  /// Asks the cache for what the step would need if it ran now.
  bool prefetch(Workspace& workspace, const Row& row, const Input& input);
  /// Gives nothing, and changes nothing, if something must be loaded first. The decision's effects are used up.
  std::optional<Decision> advance(Workspace& workspace, const RowPointer& row, const Input& input);
  /// What `advance` would decide. It changes nothing.
  std::optional<Decision> rehearse(Workspace& workspace, const Row& row, const Input& input);
  /// Must follow a step before the job takes another or ends. False if something must be loaded first.
  bool releaseHeld(Workspace& workspace);
  [[nodiscard]] bool isReleasing() const { return !releases_.empty(); }

 private:
  struct Trial;
  struct Release {
    RowPointer room;
    RowPointer taker;
  };

  std::optional<Trial> attempt(Workspace& workspace, const Row& row, const Input& input);

  // What the next step is waiting for.
  std::map<IndexKey, HoldersPointer> lookups_;
  std::vector<RowPointer> rooms_;

  std::vector<Release> releases_;
};

/// The instance as it is now, and what a step made of its input.
[[nodiscard]] InstanceOutcome outcomeAt(const Row& row, Outcome outcome);

/// Finds the row with a serial, over one or two calls.
class RowBySerial {
 public:
  /// False while it is loading.
  bool fetch(Workspace& workspace, std::uint64_t serial);
  RowPointer row;  // null if there is none

 private:
  std::shared_ptr<SerialSearch> search_;
};

}  // namespace skald
