#pragma once

#include "runtime/engine/jobs/job.hpp"
#include "runtime/engine/migration_order.hpp"
#include "runtime/engine/workspace.hpp"

// Jobs on one instance that no message brings.

namespace skald {

/// `done` is told whether the wake-up is stored.
[[nodiscard]] std::unique_ptr<Job> makeWakeJob(std::uint64_t serial, Callback<> done);
[[nodiscard]] std::unique_ptr<Job> makeRepairJob(Address address, Repair repair, Callback<Receipt> done);
/// The outcome is `Ignored` if the instance no longer matches the order's filter.
[[nodiscard]] std::unique_ptr<Job> makeMigrateJob(Address address, std::shared_ptr<const MigrationOrder> order,
                                                  Callback<Receipt> done);
[[nodiscard]] std::unique_ptr<Job> makeInspectJob(Address address, Callback<InstanceView> done);

}  // namespace skald
