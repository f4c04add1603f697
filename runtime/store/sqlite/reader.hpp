#pragma once

#include <optional>
#include <string>
#include <utility>

#include "runtime/engine/store.hpp"
#include "runtime/store/sqlite/audit_log.hpp"
#include "runtime/store/sqlite/database.hpp"
#include "runtime/store/sqlite/instance_lists.hpp"

namespace skald::sqlite {

/// Lists and histories. A page looks at a bounded number of rows and bytes.
/// Throws `Refused` for a bad cursor or address.
class Reader {
 public:
  Reader(Database& database, Recent recent);

  [[nodiscard]] Totals totals();
  [[nodiscard]] Page<InstanceRow> instances(const InstanceFilter& filter, const PageRequest& request);
  [[nodiscard]] Census census(const InstanceFilter& filter);
  [[nodiscard]] Page<AuditRecord> history(const Address& address, const PageRequest& request);
  [[nodiscard]] Page<std::pair<std::string, Message>> events(const PageRequest& request);
  [[nodiscard]] Page<DeadLetter> deadLetters(const DeadLetterFilter& filter, const PageRequest& request);
  [[nodiscard]] std::optional<DeadLetter> deadLetter(const std::string& id);
  [[nodiscard]] std::vector<DeadLetterGroup> deadLetterGroups(const DeadLetterFilter& filter, std::size_t max);
  [[nodiscard]] Page<AuditEntry> auditTrail(const PageRequest& request);

 private:
  /// A record's position in its history, from 1, and its number among all.
  struct Link {
    std::uint64_t position = 0;
    std::uint64_t number = 0;
  };

  [[nodiscard]] std::vector<AuditRecord> recordsBetween(std::uint64_t after, std::uint64_t last, Link link);
  [[nodiscard]] DeadLetter deadLetterAt(std::uint64_t position);

  Database& database_;
  Transactions transactions_;
  InstanceFinder finder_;
  AuditCursor audit_;
  InstanceLists lists_;
  TwoWayStatement letters_;
  Statement mark_, events_, lastEvent_, letterAt_, letterNamed_;
  Statement letterGroups_, letterGroupsOfKey_, addressOf_;
};

}  // namespace skald::sqlite
