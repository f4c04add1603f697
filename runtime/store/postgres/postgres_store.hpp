#pragma once

#include <memory>

#include "runtime/config/secret.hpp"
#include "runtime/engine/store.hpp"
#include "runtime/store/common/job_thread.hpp"

namespace skald {

/// Opens the store in the database's schema `skald`, which it creates if need be. Any number of processes may do so.
/// Destroying it finishes the requests that it has taken, hands their callbacks to the executor, and frees its claims.
///
/// The problems: `invalid_store` (foreign, or of another format) and `store_unavailable`.
[[nodiscard]] Result<std::unique_ptr<DurableStore>> openPostgresStore(const Secret& url, Executor executor);

}  // namespace skald
