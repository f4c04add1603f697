#pragma once

#include "runtime/engine/store.hpp"
#include "runtime/store/postgres/connection.hpp"

// What an engine reads. Each is one statement, and so of one moment.

namespace skald::postgres {

[[nodiscard]] Opening readOpening(Connection& connection);
[[nodiscard]] Loaded loadInstances(Connection& connection, const LoadRequest& request);
[[nodiscard]] std::vector<std::vector<AuditRecord>> readRecordsSince(
    Connection& connection, const std::vector<std::pair<std::uint64_t, std::uint64_t>>& seen);

}  // namespace skald::postgres
