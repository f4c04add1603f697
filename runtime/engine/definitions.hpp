#pragma once

#include <vector>

#include "runtime/engine/catalog.hpp"
#include "runtime/engine/records.hpp"

namespace skald {

[[nodiscard]] Result<std::vector<ProgramPointer>> readDefinitions(const std::vector<Definition>& definitions);
[[nodiscard]] std::vector<ProgramPointer> programsOf(const Catalog& catalog);

struct Deployment {
  std::shared_ptr<const Catalog> catalog;
  std::vector<Definition> added;
  Catalog::Standings standings;
};

/// What hosting `offered` beside `stored` takes. A stored version never changes, as its instances depend on its tables.
/// A new highest version takes the new instances, and a `migrate` block must be safe for a version that is there.
[[nodiscard]] Result<Deployment> planDeployment(std::vector<ProgramPointer> stored,
                                                const std::vector<ProgramPointer>& offered,
                                                Catalog::Standings standings, Instant now);

}  // namespace skald
