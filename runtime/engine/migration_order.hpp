#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/engine/store.hpp"

namespace skald {

/// Which instances of a saga an operator wants on a higher version.
struct MigrationOrder {
  InstanceFilter filter;  // it names the saga; with no status it means those that have not finished
  std::string key;        // only this one
  std::uint32_t to = 0;
  bool dryRun = false;
  std::string actor;
};

/// How far an order has come since it was given, or since the engine started.
struct MigrationReport {
  struct Stayed {
    std::string key;
    Problem problem;
  };
  static constexpr std::size_t mostListed = 1000;

  std::string id;
  MigrationOrder order;
  std::uint64_t total = 0;  // that matched at the beginning
  std::uint64_t migrated = 0;
  std::uint64_t waiting = 0;  // for a compensation to end
  std::uint64_t skipped = 0;  // they no longer matched when their turn came
  std::uint64_t failed = 0;
  std::vector<Stayed> failures;  // the first of those
  bool finished = false;
  std::optional<Problem> problem;  // why it finished early
};

/// It changes as the migration goes on, so only the engine's thread may read it.
using MigrationPointer = std::shared_ptr<const MigrationReport>;

}  // namespace skald
