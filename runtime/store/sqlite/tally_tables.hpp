#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>

#include "runtime/engine/store.hpp"
#include "runtime/store/sqlite/database.hpp"

namespace skald::sqlite {

/// How many instances stand where, and how long each queue is. A commit gathers its changes here and writes each
/// total once, in its own transaction, so nothing ever has to count the rows.
class TallyTables {
 public:
  explicit TallyTables(Database& database);

  void count(const std::string& saga, std::uint32_t version, const std::string& state, Status status, int change);
  void countQueued(const std::string& queue, int change) { queues_[queue] += change; }
  void write();
  void forget();

 private:
  Statement addInstances_, addQueued_;
  std::map<std::tuple<std::uint32_t, Status, std::string, std::string>, std::int64_t, std::less<>> instances_;
  std::map<std::string, std::int64_t> queues_;
};

/// Within one transaction.
[[nodiscard]] Totals readTotals(Database& database);

}  // namespace skald::sqlite
