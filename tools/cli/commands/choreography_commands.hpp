#pragma once

#include <string>
#include <vector>

#include "tools/cli/commands/commands.hpp"

namespace skald::cli {

struct RoutingOptions {
  std::string path;
  std::string definitions;
  std::string choreography;
  std::string vhost;
  std::string space;
  std::vector<std::string> queues;  ///< `service=queue`.
  std::vector<std::string> ignored;
  std::vector<std::string> exchanges;
  bool json = false;
};
Exit routing(const RoutingOptions& options);

struct ChoreographyOptions : ClientOptions {
  std::string choreography;
};
Exit listChoreographies(const ChoreographyOptions& options);
Exit removeChoreography(const ChoreographyOptions& options);

struct RunsOptions : ChoreographyOptions {
  std::string status;
  std::string finding;
  std::string search;  ///< A key, a message id or a trace id.
  Paging paging;
};
Exit listRuns(const RunsOptions& options);
Exit showRun(const RunsOptions& options);

}  // namespace skald::cli
