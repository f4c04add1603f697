#pragma once

#include <map>
#include <set>

#include "runtime/embed/ground.hpp"

// What a host reads, and its migrations. All of it runs on the engine's thread.

namespace skald::embed {

void readSnapshot(Ground& ground, const Address& address, Callback<Snapshot<AnySaga>> done);
void readHistory(Ground& ground, const Address& address, const Callback<std::vector<HistoryEntry>>& done);
void listInstances(Ground& ground, const std::string& saga, const InstanceQuery& query,
                   const Callback<InstanceList>& done);
void countVersions(Ground& ground, const std::string& saga, const Callback<std::vector<VersionSummary>>& done);
void migrateInstances(Ground& ground, const std::string& saga, const MigrateOptions& options,
                      const Callback<Migrated>& done);

[[nodiscard]] Problem notRunning();

/// Callers who wait for an instance to end, which need not exist yet.
class EndWaits {
 public:
  explicit EndWaits(Ground& ground) : ground_{ground} {}

  void add(const Address& address, Duration timeout, Callback<Snapshot<AnySaga>> done);
  void stored(const Unit& unit);
  /// Ends every wait, now and from now on.
  void close();

 private:
  using Ticket = std::pair<Address, std::uint64_t>;
  struct Waiting {
    Duration deadline;
    Callback<Snapshot<AnySaga>> done;
  };

  void check(const Ticket& ticket);
  void end(const Ticket& ticket, Result<Snapshot<AnySaga>> result);
  void lookAgain();
  void sweepBy(Duration deadline);

  Ground& ground_;
  std::map<Ticket, Waiting> waiting_;
  std::set<std::pair<Duration, Ticket>> byDeadline_;
  std::set<Duration> sweeps_;
  std::uint64_t tickets_ = 0;
  bool looksAgain_ = false;
  bool closed_ = false;
};

}  // namespace skald::embed
