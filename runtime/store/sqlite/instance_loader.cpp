#include "runtime/store/sqlite/instance_loader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/store/sqlite/schema.hpp"

namespace skald::sqlite {
namespace {

std::string selectInstance(std::string_view condition) {
  return fmt::format("SELECT {}, body FROM instances WHERE {}", instanceColumns, condition);
}

}  // namespace

InstanceLoader::InstanceLoader(const std::filesystem::path& file, const NewAddresses& newAddresses)
    : newAddresses_{newAddresses},
      database_{file, Database::Access::Read},
      transactions_{database_},
      byAddress_{database_, selectInstance(atAddress)},
      bySerial_{database_, selectInstance("serial = ?")},
      partsOf_{database_, "SELECT key, body FROM parts WHERE serial = ?"},
      holders_{database_,
               "SELECT i.key FROM index_entries e CROSS JOIN instances i ON i.serial = e.serial "
               "WHERE e.saga = ? AND e.field = ? AND e.value = ? AND e.live = 1 ORDER BY e.serial"},
      highestSerial_{database_, "SELECT max(serial) FROM instances"} {}

Loaded InstanceLoader::load(const LoadRequest& request) {
  std::vector<std::uint64_t> hints;
  hints.reserve(request.addresses.size());
  for (const Address& address : request.addresses) hints.push_back(newAddresses_.hintFor(address));
  return transactions_.run([&] { return read(request, hints); });
}

Loaded InstanceLoader::read(const LoadRequest& request, const std::vector<std::uint64_t>& hints) {
  Loaded loaded;
  loaded.byAddress.reserve(request.addresses.size());
  for (const Address& address : request.addresses) {
    loaded.byAddress.push_back(withParts(byAddress_.query(address.saga, address.key, hints[loaded.byAddress.size()])));
  }
  for (const std::uint64_t serial : request.serials) loaded.bySerial.push_back(withParts(bySerial_.query(serial)));
  for (const IndexKey& lookup : request.lookups) {
    std::vector<std::string>& keys = loaded.holders.emplace_back();
    for (Rows rows = holders_.query(lookup.saga, lookup.field, lookup.value); rows.next();) {
      keys.emplace_back(rows.bytes(0));
    }
  }
  lastSerial_ = std::max(lastSerial_, highestSerial_.first<std::uint64_t>().value_or(0));
  for (const auto& stored : loaded.byAddress) {
    if (!stored) loaded.freshSerials.push_back(++lastSerial_);
  }
  return loaded;
}

std::optional<StoredInstance> InstanceLoader::withParts(Rows rows) {
  if (!rows.next()) return std::nullopt;
  StoredInstance stored{.row = instanceRowOf(rows)};
  stored.row.body = rows.bytes(instanceColumnCount);
  for (Rows parts = partsOf_.query(stored.row.serial); parts.next();) {
    Part& part = stored.parts.emplace_back();
    parts.read(part.key, part.body);
  }
  return stored;
}

}  // namespace skald::sqlite
