#pragma once

#include "runtime/engine/catalog.hpp"
#include "runtime/engine/store.hpp"
#include "runtime/server/telemetry/exposition.hpp"

// Whatever the definitions allow has a sample from the start, so that an alert sees its first count as a rise.

namespace skald::server {

void exposeCounters(Exposition& out, const Catalog& catalog, Counters& counters);
void exposeTotals(Exposition& out, const Catalog& catalog, const Totals& totals, Instant now);

}  // namespace skald::server
