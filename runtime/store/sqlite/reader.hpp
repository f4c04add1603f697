#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include "runtime/engine/store.hpp"
#include "runtime/store/sqlite/address_index.hpp"
#include "runtime/store/sqlite/database.hpp"
#include "runtime/store/sqlite/instance_lists.hpp"

namespace skald::sqlite {

/// Lists and histories, on a connection that cannot write. A page looks at a bounded number of rows and bytes.
/// Throws `Refused` for a bad cursor or address.
class Reader {
 public:
  Reader(const std::filesystem::path& file, const NewAddresses& newAddresses);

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
  /// A record's position in its history, from 1, and its row.
  struct Link {
    std::uint64_t position = 0;
    std::int64_t id = 0;
  };

  [[nodiscard]] Page<AuditRecord> readHistory(const Address& address, std::uint64_t hint, const PageRequest& request);
  [[nodiscard]] std::vector<AuditRecord> recordsBetween(std::uint64_t after, std::uint64_t last, Link link);
  [[nodiscard]] DeadLetter deadLetterAt(std::uint64_t position);

  const NewAddresses& newAddresses_;
  Database database_;
  Transactions transactions_;
  InstanceLists lists_;
  TwoWayStatement letters_;
  Statement trail_, mark_, record_, events_, lastEvent_, letterAt_, letterNamed_;
  Statement letterGroups_, letterGroupsOfKey_, wholeTrail_, lastRecord_;
};

}  // namespace skald::sqlite
