#pragma once

#include <map>
#include <string>

#include "runtime/choreography/retention.hpp"

namespace skald {

class Section;

struct ChoreographyConfig {
  choreography::ObservationLimits limits;
  std::map<std::string, std::string> serviceOfApplication;  // by the folded name
};

/// `[choreographies]`
[[nodiscard]] ChoreographyConfig readChoreographies(const Section& section);

}  // namespace skald
