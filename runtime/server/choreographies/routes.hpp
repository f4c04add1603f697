#pragma once

#include "runtime/server/api/routes.hpp"

namespace skald::server {

void listChoreographies(const Routed& routed);
void getChoreography(const Routed& routed);
void postChoreographies(const Routed& routed);
void deleteChoreography(const Routed& routed);
void listChoreographyRuns(const Routed& routed);
void getChoreographyRun(const Routed& routed);
void postObservations(const Routed& routed);

}  // namespace skald::server
