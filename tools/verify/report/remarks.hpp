#pragma once

#include <span>
#include <vector>

#include "tools/scenario/hosted_sagas.hpp"
#include "tools/verify/report/report.hpp"
#include "tools/verify/search/play.hpp"

namespace skald::verify {

[[nodiscard]] std::vector<ValuesUsed> valuesUsedIn(const System& system);

/// About one saga, after a search that was `complete` or not.
[[nodiscard]] std::vector<Warning> warningsAbout(const compiler::Compilation& compilation,
                                                 const scenario::HostedSaga& saga, const Sightings& sightings,
                                                 bool complete);

}  // namespace skald::verify
