#include "runtime/store/sqlite/instance_finder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/store/sqlite/schema.hpp"

namespace skald::sqlite {

void readJournaled(std::string_view bytes, InstanceEntry& entry) {
  Loader loader{bytes};
  journalHead(loader, entry.row, entry.trail);
  journalRest(loader, entry.row);
  loader(entry.row.body);
}

InstanceFinder::InstanceFinder(Database& database, Recent recent)
    : recent_{recent},
      transactions_{database},
      row_{database,
           fmt::format("SELECT {}, audit_last, audit_count, body FROM instances WHERE serial = ?", instanceColumns)},
      serials_{database, "SELECT serial FROM addresses WHERE hash = ?"},
      highest_{database, "SELECT max(serial) FROM instances"} {}

std::optional<InstanceEntry> InstanceFinder::bySerial(std::uint64_t serial) {
  std::optional<InstanceEntry> entry;
  const std::string_view journaled = recent_.journal.committed(Journal::Table::Instances, {serial});
  if (!journaled.empty()) readJournaled(journaled, entry.emplace());
  Rows rows = row_.query(serial);
  if (!rows.next()) return entry;
  InstanceRow stored = instanceRowOf(rows);
  if (entry && entry->row.stamp > stored.stamp) return entry;
  stored.body = rows.bytes(instanceColumnCount + 2);
  return InstanceEntry{
      std::move(stored),
      {rows.get<std::uint64_t>(instanceColumnCount), rows.get<std::uint64_t>(instanceColumnCount + 1)}};
}

std::optional<InstanceEntry> InstanceFinder::byAddress(const Address& address) {
  const auto confirmed = [&](std::uint64_t serial) {
    std::optional<InstanceEntry> entry = serial != 0 ? bySerial(serial) : std::nullopt;
    if (entry && entry->row.address != address) entry.reset();
    return entry;
  };
  const std::uint64_t hash = recent_.addresses.hashOf(address);
  const std::optional<std::uint64_t> hint = recent_.addresses.hintFor(hash);
  if (!hint) return std::nullopt;
  if (auto entry = confirmed(*hint)) return entry;
  for (Rows rows = serials_.query(hash); rows.next();) {
    if (auto entry = confirmed(rows.get<std::uint64_t>(0))) return entry;
  }
  return std::nullopt;
}

std::uint64_t InstanceFinder::highestSerial() { return highest_.first<std::uint64_t>().value_or(0); }

}  // namespace skald::sqlite
