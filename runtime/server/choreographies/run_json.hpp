#pragma once

#include "runtime/choreography/ledger.hpp"
#include "runtime/server/json/json_writer.hpp"

namespace skald::server {

void writeChoreography(JsonWriter& json, const choreography::Declaration& declaration,
                       const choreography::Tallies& tallies);
void writeRunSummary(JsonWriter& json, const choreography::RunSummary& run);
void writeRun(JsonWriter& json, const choreography::RunInContext& found);

}  // namespace skald::server
