#pragma once

#include "runtime/config/secret.hpp"
#include "runtime/engine/store.hpp"

namespace skald {

struct Imported {
  std::uint64_t definitions = 0;
  std::uint64_t instances = 0;
  std::uint64_t records = 0;
  std::uint64_t commands = 0;  // and other messages in the outbox
  std::uint64_t events = 0;
  std::uint64_t deadLetters = 0;
};

/// Copies a store that no engine is using into an empty database, in one transaction, which is committed only if all of
/// it reads back as it was. `advance` waits for one of the source's callbacks and runs it. `beforeCommit` may copy
/// more, in a way that a later attempt can repeat.
///
/// The problems: `target_not_empty`, `copy_differs`, `unreadable_instance`, and those of the two stores.
[[nodiscard]] Result<Imported> importIntoPostgres(Store& source, const std::function<void()>& advance,
                                                  const Secret& url, const std::function<void()>& beforeCommit);

}  // namespace skald
