#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "runtime/engine/store.hpp"
#include "runtime/store/sqlite/database.hpp"

namespace skald::sqlite {

/// `instance_blocks` counts by ranges of this many serials, so that a list passes over those with no match.
inline constexpr std::uint64_t serialsInBlock = 512;

/// How many instances stand where, and how long each queue is. A commit gathers its changes here and writes each
/// total once, in its own transaction, so nothing ever has to count the rows.
class TallyTables {
 public:
  explicit TallyTables(Database& database);

  void count(std::uint64_t serial, const std::string& saga, std::uint32_t version, const std::string& state,
             Status status, int change);
  void countQueued(const std::string& queue, int change) { queues_[queue] += change; }
  void write();
  void forget();

 private:
  using ByBlock = std::map<std::uint64_t, std::int64_t>;

  Statement addInstances_, addToBlock_, dropEmptyBlock_, addQueued_;
  std::map<std::tuple<std::uint32_t, Status, std::string, std::string>, ByBlock, std::less<>> instances_;
  std::map<std::string, std::int64_t> queues_;
};

[[nodiscard]] std::vector<Totals::Instances> readInstanceTotals(Database& database);
/// Within one transaction.
[[nodiscard]] Totals readTotals(Database& database);

}  // namespace skald::sqlite
