#pragma once

#include <set>

#include "runtime/engine/cluster/coordinator.hpp"
#include "runtime/engine/workspace.hpp"

namespace skald {

/// Tells this node's waiters what other nodes have done to their instances.
class Lookout {
 public:
  Lookout(Workspace& workspace, Coordinator& coordinator) : workspace_{workspace}, coordinator_{coordinator} {}

  void hear(const Hint& hint);
  /// Suspects some of the instances, and all in turn, since hints may be lost.
  void sweep();
  void run();

 private:
  using Progress = std::vector<InstanceWrite>;  // only serials and audit records

  void look(const std::vector<std::uint64_t>& serials, std::vector<std::vector<AuditRecord>> records);
  void readResponses(const StoredInstance& stored, InstanceWrite& progress);
  [[nodiscard]] bool takesCommands(const std::string& saga) const;

  Workspace& workspace_;
  Coordinator& coordinator_;
  std::set<std::uint64_t> suspects_;
  std::uint64_t sweeps_ = 0;
  bool isLooking_ = false;
};

}  // namespace skald
