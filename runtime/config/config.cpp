#include "runtime/config/config.hpp"

#include "runtime/config/access_sections.hpp"
#include "runtime/config/broker_sections.hpp"
#include "runtime/config/delivery_sections.hpp"
#include "runtime/config/section.hpp"
#include "runtime/store/postgres/connection.hpp"

namespace skald {
namespace {

Retention readRetention(const Section& section) {
  constexpr Duration shortest = std::chrono::seconds{1};
  constexpr Duration longest = std::chrono::days{36'500};
  section.allowOnly({"erase_after", "sagas", "scrub_after"});
  Retention retention{.eraseAfter = section.duration("erase_after", shortest, longest)};
  retention.scrubAfter = section.duration("scrub_after", shortest, longest).value_or(retention.scrubAfter);
  if (const auto sagas = section.texts("sagas")) {
    if (sagas->empty()) section.refuse("sagas", "must name a saga; leave it out for all of them");
    if (!retention.eraseAfter) section.refuse("sagas", "needs `erase_after`");
    retention.sagas = *sagas;
  }
  return retention;
}

Config readConfig(const Section& root) {
  root.allowOnly({
      "store",
      "rabbitmq",
      "events",
      "choreographies",
      "retention",
      "services",
      "subscribers",
      "tokens",
      "tls",
      "log",
      "otlp",
  });
  Config config{.store = root.secret("store")};
  if (const auto flaw = config.store ? postgres::flawInUrl(*config.store) : std::nullopt) root.refuse("store", *flaw);
  config.rabbitMq = readRabbitMq(root);
  for (const Section& section : root.sections("services")) {
    config.services.push_back(readService(section, config.rabbitMq));
  }
  for (const Section& section : root.sections("subscribers")) config.subscribers.push_back(readSubscriber(section));
  if (const auto section = root.section("retention")) config.retention = readRetention(*section);
  if (const auto section = root.section("choreographies")) config.choreographies = readChoreographies(*section, config);
  readAccess(root, config);
  readTelemetry(root, config);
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
