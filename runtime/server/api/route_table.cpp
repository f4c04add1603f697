#include "runtime/server/api/route_table.hpp"

#include <algorithm>

#include "runtime/server/api/dashboard.hpp"
#include "runtime/server/api/routes.hpp"
#include "runtime/server/api/versions.hpp"
#include "runtime/server/choreographies/routes.hpp"

namespace skald::server {

const std::vector<Route>& routeTable() {
  using enum Role;
  static const std::vector<Route> all{
      {"POST", "/v1/messages", SendOrWork, postMessages},
      {"POST", "/v1/work", Role::Work, postWork},
      {"GET", "/v1/sagas/{saga}/instances", Read, listInstances},
      {"GET", "/v1/sagas/{saga}/instances/{key}", Read, getInstance},
      {"GET", "/v1/sagas/{saga}/instances/{key}/history", Read, getHistory},
      {"POST", "/v1/sagas/{saga}/instances/{key}/repair", Operate, postRepair},
      {"GET", "/v1/instances", Read, listInstances},
      {"POST", "/v1/repairs", Operate, postRepairs},
      {"GET", "/v1/audit", Read, getAuditTrail},
      {"POST", "/v1/scrub", Operate, postScrub},
      {"POST", "/v1/backups", Operate, postBackup},
      {"GET", "/v1/backups/{id}", Operate, getBackup},
      {"DELETE", "/v1/backups/{id}", Operate, deleteBackup},
      {"GET", "/v1/manual-work", Read, listManualWork},
      {"GET", "/v1/events", Inspect, getEvents},
      {"GET", "/v1/dead-letters", Read, listDeadLetters},
      {"GET", "/v1/dead-letter-groups", Read, listDeadLetterGroups},
      {"POST", "/v1/dead-letter-replays", Operate, replayDeadLetters},
      {"POST", "/v1/dead-letter-discards", Operate, discardDeadLetters},
      {"GET", "/v1/dead-letters/{id}", Read, getDeadLetter},
      {"DELETE", "/v1/dead-letters/{id}", Operate, discardDeadLetter},
      {"POST", "/v1/dead-letters/{id}/replay", Operate, replayDeadLetter},
      {"GET", "/v1/definitions", Read, listDefinitions},
      {"POST", "/v1/definitions", Operate, postDefinitions},
      {"GET", "/v1/versions", Read, listVersions},
      {"POST", "/v1/sagas/{saga}/versions/{version}/activate", Operate, activateVersion},
      {"POST", "/v1/sagas/{saga}/versions/{version}/retire", Operate, retireVersion},
      {"POST", "/v1/sagas/{saga}/migrations", Operate, postMigration},
      {"GET", "/v1/migrations", Read, listMigrations},
      {"GET", "/v1/migrations/{id}", Read, getMigration},
      {"GET", "/v1/sagas/{saga}/versions/{version}", Read, getDescription},
      {"GET", "/v1/sagas/{saga}/versions/{version}/graph", Read, getGraph},
      {"GET", "/v1/sagas/{saga}/versions/{version}/table", Read, getTable},
      {"GET", "/v1/sagas/{saga}/instances/{key}/parent", Read, getParent},
      {"GET", "/v1/sagas/{saga}/instances/{key}/children", Read, listChildren},
      {"GET", "/v1/totals", Read, getTotals},
      {"GET", "/v1/statistics", Read, getStatistics},
      {"GET", "/v1/me", AnyToken, getCaller},
      {"GET", "/", Anyone, getDashboard},
      {"GET", "/v1/choreographies", Read, listChoreographies},
      {"POST", "/v1/choreographies", Operate, postChoreographies},
      {"GET", "/v1/choreographies/{choreography}", Read, getChoreography},
      {"DELETE", "/v1/choreographies/{choreography}", Operate, deleteChoreography},
      {"GET", "/v1/choreographies/{choreography}/runs/{id}", Read, getChoreographyRun},
      {"GET", "/v1/choreography-runs", Read, listChoreographyRuns},
      {"POST", "/v1/observations", SendOrWork, postObservations},
      {"GET", "/healthz", Anyone, getHealth},
      {"GET", "/metrics", Read, getMetrics},
      {"GET", "/openapi.json", Read, getOpenApi},
  };
  return all;
}

Route::Route(std::string_view method, std::string_view path, Role role, Handler handler)
    : method{method}, path{path}, role{role}, handler{handler} {
  for (std::string_view rest = path; rest.size() > 1; rest.remove_prefix(segments.back().size() + 1)) {
    segments.push_back(rest.substr(1, rest.find('/', 1) - 1));
  }
}

bool Route::matches(const std::vector<std::string>& target) const {
  return std::ranges::equal(segments, target, [](std::string_view part, std::string_view segment) {
    return part.starts_with('{') || part == segment;
  });
}

std::vector<std::string> Route::argumentsIn(const std::vector<std::string>& target) const {
  std::vector<std::string> arguments;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    if (segments[i].starts_with('{')) arguments.push_back(target[i]);
  }
  return arguments;
}

}  // namespace skald::server
