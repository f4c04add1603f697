#pragma once

#include "runtime/engine/store.hpp"
#include "runtime/store/postgres/connection.hpp"

namespace skald::postgres {

[[nodiscard]] Totals readTotals(Connection& connection);
[[nodiscard]] Page<InstanceRow> listInstances(Connection& connection, const InstanceFilter& filter,
                                              const PageRequest& request);
[[nodiscard]] Census takeCensus(Connection& connection, const InstanceFilter& filter);

}  // namespace skald::postgres
