#pragma once

#include <filesystem>
#include <memory>

#include "runtime/engine/store.hpp"
#include "runtime/store/common/job_thread.hpp"

namespace skald {

/// Opens or creates the store in `folder`, which stays locked until the store is destroyed. Destroying it finishes the
/// requests that it has taken, hands their callbacks to the executor, and checkpoints.
///
/// The problems: `data_in_use`, `invalid_store` (damaged, foreign or newer; left as it is) and `store_unavailable`.
[[nodiscard]] Result<std::unique_ptr<DurableStore>> openSqliteStore(const std::filesystem::path& folder,
                                                                    Executor executor);

/// For a program with no other use of SQLite, before it opens a store. The library then takes no lock to count memory.
void stopCountingSqliteMemory();

}  // namespace skald
