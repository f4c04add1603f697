#pragma once

#include <map>
#include <string>
#include <vector>

#include "runtime/choreography/retention.hpp"

namespace skald {

class Section;
struct Config;

struct ChoreographyConfig {
  choreography::ObservationLimits limits;
  std::map<std::string, std::string> serviceOfApplication;  // by the folded name
  std::vector<std::string> auditQueues;
  std::string tapQueue;                   // empty for no tap
  std::vector<std::string> tapExchanges;  // besides those of the declared events
};

/// `[choreographies]`, once the broker and the services are read.
[[nodiscard]] ChoreographyConfig readChoreographies(const Section& section, const Config& others);

}  // namespace skald
