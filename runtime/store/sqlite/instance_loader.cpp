#include "runtime/store/sqlite/instance_loader.hpp"

#include <algorithm>

namespace skald::sqlite {

InstanceLoader::InstanceLoader(const std::filesystem::path& file, Recent recent)
    : newAddresses_{recent.addresses},
      database_{file, Database::Access::Read},
      finder_{database_, recent},
      partsOf_{database_, "SELECT key, body FROM parts WHERE serial = ?"},
      holders_{database_,
               "SELECT i.key FROM index_entries e CROSS JOIN instances i ON i.serial = e.serial "
               "WHERE e.saga = ? AND e.field = ? AND e.value = ? AND e.live = 1 ORDER BY e.serial"},
      lastSerial_{finder_.highestSerial()} {}

Loaded InstanceLoader::load(const LoadRequest& request) {
  return finder_.consistently([&] { return read(request); });
}

Loaded InstanceLoader::read(const LoadRequest& request) {
  Loaded loaded;
  loaded.byAddress.reserve(request.addresses.size());
  for (const Address& address : request.addresses) loaded.byAddress.push_back(withParts(finder_.byAddress(address)));
  for (const std::uint64_t serial : request.serials) loaded.bySerial.push_back(withParts(finder_.bySerial(serial)));
  for (const IndexKey& lookup : request.lookups) {
    std::vector<std::string>& keys = loaded.holders.emplace_back();
    for (Rows rows = holders_.query(lookup.saga, lookup.field, lookup.value); rows.next();) {
      keys.emplace_back(rows.bytes(0));
    }
  }
  lastSerial_ = std::max(lastSerial_, newAddresses_.highestSerial());
  for (const auto& stored : loaded.byAddress) {
    if (!stored) loaded.freshSerials.push_back(++lastSerial_);
  }
  return loaded;
}

// A write that changes parts goes past the journal, so those in the table belong to the newest row.
std::optional<StoredInstance> InstanceLoader::withParts(std::optional<InstanceEntry> entry) {
  if (!entry) return std::nullopt;
  StoredInstance stored{.row = std::move(entry->row)};
  for (Rows parts = partsOf_.query(stored.row.serial); parts.next();) {
    Part& part = stored.parts.emplace_back();
    parts.read(part.key, part.body);
  }
  return stored;
}

}  // namespace skald::sqlite
