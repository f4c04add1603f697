#pragma once

#include "runtime/engine/batch.hpp"
#include "runtime/engine/cache.hpp"
#include "runtime/engine/recovery.hpp"
#include "runtime/engine/store_link.hpp"
#include "runtime/engine/waiters.hpp"

namespace skald {

/// What jobs work with.
struct Workspace {
  explicit Workspace(StoreLink& storeLink) : link{storeLink}, cache{link.options.cacheBytes, link.options.seed} {}

  StoreLink& link;
  std::shared_ptr<const Catalog> catalog;
  Cache cache;
  OpenBatch batch;
  Waiters waiters;
  Recovery recovery;
  Instant now;
  std::uint64_t generation = 0;  // of a shared store, as the catalog reflects it

  /// For a message that came with no id.
  std::string newId() { return Uuid::derive(~link.options.seed, idsMade_++).text(); }

 private:
  std::uint64_t idsMade_ = 0;
};

}  // namespace skald
