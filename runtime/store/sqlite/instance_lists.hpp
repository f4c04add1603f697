#pragma once

#include <cstdint>
#include <vector>

#include "runtime/engine/store.hpp"
#include "runtime/store/sqlite/database.hpp"
#include "runtime/store/sqlite/instance_finder.hpp"
#include "runtime/store/sqlite/two_way_statement.hpp"

namespace skald::sqlite {

/// Finds the instances that a filter admits. The narrowest index gives a bounded number of candidates, each a serial or
/// a block of them, and only their rows are read.
class InstanceLists {
 public:
  InstanceLists(Database& database, InstanceFinder& finder);

  [[nodiscard]] Page<InstanceRow> page(const InstanceFilter& filter, const PageRequest& request);
  [[nodiscard]] Census census(const InstanceFilter& filter);

 private:
  class Candidates;

  [[nodiscard]] Candidates candidates(const InstanceFilter& filter, const Stretch& rest);
  [[nodiscard]] Candidates blocks(const InstanceFilter& filter, const Stretch& rest);
  void addHolders(Candidates& found, const IndexKey& key, const Stretch& rest);
  [[nodiscard]] bool holds(const IndexKey& key, std::uint64_t serial);
  [[nodiscard]] bool began(TraceId trace, std::uint64_t serial);
  [[nodiscard]] bool admits(const InstanceFilter& filter, const Rows& rows);

  Database& database_;
  InstanceFinder& finder_;
  TwoWayStatement rows_, blocks_, holders_, flagged_;
  Statement body_;
};

}  // namespace skald::sqlite
