#pragma once

#include <random>

#include "runtime/engine/cluster/coordinator.hpp"
#include "runtime/store/postgres/batch_writer.hpp"

namespace skald::postgres {

/// One node's session for everything that writes or claims.
class Member {
 public:
  explicit Member(const Secret& url);
  Member(const Member&) = delete;
  Member& operator=(const Member&) = delete;
  /// Gives up its claims and turns, if the database can be reached.
  ~Member();

  Opening open();
  std::vector<CommitStatus> commit(const std::vector<Unit>& units, std::uint64_t drawnSerial);
  DueInstances due(Instant until, std::size_t max);
  std::vector<OutboxRow> claim(const std::string& queue, std::size_t max, std::size_t maxBytes);
  NodeNews confer(const NodeReport& report);
  std::vector<std::optional<LiveLease>> leases(const LeaseInquiry& inquiry);
  void checkWritable();

 private:
  auto guarded(const auto& work);
  std::uint64_t randomName();

  Connection connection_;
  std::random_device random_;
  NodeIdentity node_;
  bool hasLapsed_ = false;  // what the database has of its claims is in doubt
  std::optional<std::pair<Failure, std::chrono::steady_clock::time_point>> failedCommit_;
};

}  // namespace skald::postgres
