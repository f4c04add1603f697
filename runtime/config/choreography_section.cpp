#include "runtime/config/choreography_section.hpp"

#include "runtime/config/section.hpp"
#include "runtime/core/json.hpp"

namespace skald {

ChoreographyConfig readChoreographies(const Section& section) {
  section.allowOnly({"keep", "max_messages", "applications"});
  ChoreographyConfig config;
  choreography::ObservationLimits& limits = config.limits;
  limits.keep = section.duration("keep", std::chrono::seconds{1}, std::chrono::days{36'500}).value_or(limits.keep);
  limits.messages = section.integer("max_messages", 1, 100'000'000).value_or(limits.messages);
  if (const auto applications = section.section("applications")) {
    for (const std::string& service : applications->keys()) {
      for (const std::string& name : applications->texts(service).value_or(std::vector<std::string>{})) {
        const auto entry = config.serviceOfApplication.try_emplace(foldName(name), service).first;
        if (entry->first.empty()) applications->refuse(service, "has an empty name");
        if (entry->second != service) applications->refuse(service, "names an application that another service has");
      }
    }
  }
  return config;
}

}  // namespace skald
