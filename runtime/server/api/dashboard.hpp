#pragma once

#include "runtime/server/api/routes.hpp"

// The dashboard's page, and the routes that were made for it.

namespace skald::server {

void getDashboard(const Routed& routed);
void getCaller(const Routed& routed);

void getDescription(const Routed& routed);
void getGraph(const Routed& routed);
void getTable(const Routed& routed);

void getParent(const Routed& routed);
void listChildren(const Routed& routed);

void getTotals(const Routed& routed);
void getStatistics(const Routed& routed);

}  // namespace skald::server
