#pragma once

#include <string_view>

#include "runtime/core/archive.hpp"
#include "runtime/engine/store.hpp"
#include "runtime/store/postgres/connection.hpp"

namespace skald::postgres {

/// Instances are counted in blocks of 2 to the power of this many serials, so that a list can skip those with no match.
inline constexpr unsigned blockBits = 10;

/// A session that finds the tables, and plans every statement once, for tables of any size.
[[nodiscard]] Connection connectToStore(const Secret& url, std::string_view moreSettings = {},
                                        std::chrono::seconds patience = std::chrono::seconds{30});

/// Creates the schema `skald` unless it is there, also while other nodes do. Throws `Refused` for another format.
void ensureSchema(Connection& connection);

// The stored functions, which are part of the format.
extern const std::string_view commitFunction;
extern const std::string_view nodeFunctions;

inline constexpr std::string_view instanceColumns =
    "i.serial, i.saga, i.key, i.stamp, i.version, i.state, i.status, i.revision, i.started_at, i.updated_at, "
    "i.wake_at, i.entered_at, i.flags, i.erased";
inline constexpr int instanceColumnCount = 14;

/// From a row that starts with `instanceColumns`.
[[nodiscard]] InstanceRow instanceRowOf(const Rows& rows);

inline constexpr std::string_view auditColumns = "a.record, a.revision, a.noted_state, a.noted_status";
inline constexpr int auditColumnCount = 4;

/// From a row that starts with `auditColumns`.
[[nodiscard]] AuditRecord auditRecordOf(const Rows& rows);

[[nodiscard]] std::string packed(const auto&... items) {
  std::string bytes;
  Saver{bytes}(items...);
  return bytes;
}

[[nodiscard]] inline std::string entryKeyOf(const IndexKey& key) { return packed(key.saga, key.field, key.value); }

/// Throws `CorruptBytes`.
[[nodiscard]] MessagePointer messageIn(std::string_view bytes);

}  // namespace skald::postgres
