#pragma once

#include "runtime/server/api/routes.hpp"

// Deploying, choosing and retiring versions, and migrating instances.

namespace skald::server {

void postDefinitions(const Routed& routed);
void listVersions(const Routed& routed);
void activateVersion(const Routed& routed);
void retireVersion(const Routed& routed);
void postMigration(const Routed& routed);
void listMigrations(const Routed& routed);
void getMigration(const Routed& routed);

}  // namespace skald::server
