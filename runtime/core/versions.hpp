#pragma once

#include <memory>
#include <set>
#include <vector>

#include "runtime/core/program.hpp"

namespace skald {

using ProgramPointer = std::shared_ptr<const Program>;
struct MigrationPlan;

/// The stored versions of one saga, lowest first. Never empty.
struct Versions {
  std::vector<ProgramPointer> programs;
  std::uint32_t chosen = 0;  // the version that new instances take, if not the highest
  /// These take no instances and route no messages. Finished instances and old undos are still read with them.
  std::set<std::uint32_t> retired;
  std::vector<std::shared_ptr<const MigrationPlan>> plans;

  /// The version that new instances take.
  [[nodiscard]] const Program& current() const { return chosen == 0 ? *programs.back() : *find(chosen); }
  [[nodiscard]] const Program* find(std::uint32_t version) const {
    for (const ProgramPointer& program : programs) {
      if (program->version == version) return program.get();
    }
    return nullptr;
  }

  /// Fills `plans` with one for each `migrate` block whose old version is here, and from each version to the next.
  void planMigrations();
  /// The plans that lead from one stored version to a higher one, each going as far as it can.
  [[nodiscard]] std::vector<const MigrationPlan*> path(std::uint32_t from, std::uint32_t to) const;
};

}  // namespace skald
