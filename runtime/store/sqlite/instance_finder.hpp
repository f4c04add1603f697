#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/engine/records.hpp"
#include "runtime/store/sqlite/address_index.hpp"
#include "runtime/store/sqlite/audit_log.hpp"
#include "runtime/store/sqlite/database.hpp"
#include "runtime/store/sqlite/journal.hpp"

namespace skald::sqlite {

/// What the writer has committed and keeps in memory, since the tables do not show it yet.
struct Recent {
  const Journal& journal;
  const NewAddresses& addresses;
};

struct InstanceEntry {
  InstanceRow row;
  Trail trail;
};

/// An instance in the journal: what its row starts with, and the rest of that. Its body follows them.
void journalHead(auto&& archive, auto& row, auto& trail) {
  archive(row.serial, row.stamp, row.wakeAt, trail.last, trail.count);
}
void journalRest(auto&& archive, auto& row) {
  archive(row.address.saga, row.address.key, row.version, row.state, row.status, row.revision, row.startedAt,
          row.updatedAt, row.enteredAt, row.flags, row.erased);
}
/// Reuses the strings of `entry`.
void readJournaled(std::string_view bytes, InstanceEntry& entry);

/// Finds the newest row of an instance, in the journal or its table.
class InstanceFinder {
 public:
  InstanceFinder(Database& database, Recent recent);

  /// Other threads than the writer's must do their finding inside this.
  auto consistently(auto work) {
    const auto frozen = recent_.journal.freeze();
    return transactions_.run(work);
  }
  [[nodiscard]] std::optional<InstanceEntry> bySerial(std::uint64_t serial);
  [[nodiscard]] std::optional<InstanceEntry> byAddress(const Address& address);
  [[nodiscard]] std::uint64_t highestSerial();

 private:
  Recent recent_;
  Transactions transactions_;
  Statement row_, serials_, highest_;
};

}  // namespace skald::sqlite
