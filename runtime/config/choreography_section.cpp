#include "runtime/config/choreography_section.hpp"

#include <set>

#include "runtime/amqp/amqp_message.hpp"
#include "runtime/config/config.hpp"
#include "runtime/config/section.hpp"
#include "runtime/core/json.hpp"

namespace skald {
namespace {

std::vector<std::string> readObservedNames(const Section& section, std::string_view key) {
  std::vector<std::string> names = section.texts(key).value_or(std::vector<std::string>{});
  for (const std::string& name : names) {
    if (name.empty() || name.size() > longestAmqpName || name.find('\0') != std::string::npos)
      section.refuse(key, "takes names of 1 to 255 bytes");
  }
  return names;
}

void readObservedQueues(const Section& section, const Config& others, ChoreographyConfig& config) {
  config.auditQueues = readObservedNames(section, "audit_queues");
  config.tapExchanges = readObservedNames(section, "tap_exchanges");
  const bool taps = section.boolean("tap").value_or(false);
  if (!taps && !config.tapExchanges.empty()) section.refuse("tap_exchanges", "needs `tap = true`");
  if (!taps && config.auditQueues.empty()) return;
  if (!others.rabbitMq) section.refuse(taps ? "tap" : "audit_queues", "needs a `[rabbitmq]` section");
  if (taps) config.tapQueue = others.rabbitMq->inbox + "-tap";
  // Reading a queue empties it.
  std::set<std::string> taken{others.rabbitMq->inbox, others.rabbitMq->errorQueue, config.tapQueue};
  for (const ServiceConfig& service : others.services) {
    if (service.queue) taken.insert(service.queue->name);
  }
  for (const std::string& queue : config.auditQueues) {
    if (taken.insert(queue).second) continue;
    section.refuse(
        "audit_queues",
        "names a queue twice, or one whose messages are needed: the inbox, the tap, the error queue or a service's");
  }
}

}  // namespace

ChoreographyConfig readChoreographies(const Section& section, const Config& others) {
  section.allowOnly({"keep", "max_messages", "applications", "audit_queues", "tap", "tap_exchanges"});
  ChoreographyConfig config;
  readObservedQueues(section, others, config);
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
