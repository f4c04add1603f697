#include "runtime/config/config.hpp"

#include "runtime/config/delivery_sections.hpp"
#include "runtime/config/section.hpp"

namespace skald {
namespace {

Config readConfig(const Section& root) {
  if (root.has("store")) root.refuse("store", "is not supported in this version, which keeps SQLite under --data");
  if (root.has("rabbitmq"))
    root.refuse("rabbitmq", "is not supported in this version; use webhooks or polling workers");
  root.allowOnly({
      "services",
      "subscribers",
  });
  Config config;
  for (const Section& section : root.sections("services")) config.services.push_back(readService(section));
  for (const Section& section : root.sections("subscribers")) config.subscribers.push_back(readSubscriber(section));
  return config;
}

}  // namespace

Result<Config> loadConfig(const std::filesystem::path& file) {
  try {
    return readConfig(Section::read(file));
  } catch (const Refused& refusal) {
    return refusal.problem;
  }
}

}  // namespace skald
