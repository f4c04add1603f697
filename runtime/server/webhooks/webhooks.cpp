#include "runtime/server/webhooks/webhooks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <set>

#include "runtime/core/spelling.hpp"
#include "runtime/core/unicode.hpp"

namespace skald::server {
namespace {

/// A misspelt name would otherwise leave commands or events waiting with no sign of why.
std::string knownName(const std::vector<std::string>& known, const std::string& written, std::string_view kind,
                      std::string_view place) {
  auto found = std::ranges::find(known, written);
  if (found == known.end()) found = std::ranges::find(known, foldName(written), foldName);
  if (found != known.end()) return *found;
  ClosestName closest{written};
  for (const std::string& name : known) closest.consider(name);
  const std::string help = !closest.best().empty() ? fmt::format("; did you mean `{}`?", closest.best())
                           : known.empty()         ? ""
                                                   : fmt::format("; they have: {}", fmt::join(known, ", "));
  throw Refused{
      {"invalid_config", fmt::format("{}: the hosted sagas have no {} `{}`{}", place, kind, excerptOf(written), help)}};
}

std::vector<std::string> eventNamesOf(const Catalog& catalog) {
  std::vector<std::string> names{"Fault"};
  for (const auto& [name, topic] : catalog.topics()) {
    if (topic.kind == MessageKind::Event && name != "Fault") names.push_back(name);
  }
  return names;
}

}  // namespace

Result<> Webhooks::start(const Config& config) {
  try {
    addServices(config.services);
    for (const SubscriberConfig& subscriber : config.subscribers) addSubscriber(subscriber);
  } catch (const Refused& refusal) {
    return refusal.problem;
  }
  for (ServiceCourier& courier : services_) courier.start();
  for (EventCourier& courier : subscribers_) courier.start();
  return {};
}

void Webhooks::addServices(const std::vector<ServiceConfig>& services) {
  Engine& engine = host_.engine();
  std::set<std::string> seen;
  for (const ServiceConfig& service : services) {
    const std::string name = knownName(engine.catalog()->services(), service.name, "service", service.place);
    if (!seen.insert(name).second) {
      throw Refused{{"invalid_config", fmt::format("{}: the service `{}` has two tables", service.place, name)}};
    }
    engine.limit(name, service.limits);
    if (!service.webhook) continue;
    services_.emplace_back(engine, name, Receiver{context_, *service.webhook, service.place});
    warnIfUnsigned(*service.webhook, service.place);
  }
}

void Webhooks::addSubscriber(SubscriberConfig subscriber) {
  const Catalog& catalog = *host_.engine().catalog();
  const std::vector<std::string> known = eventNamesOf(catalog);
  for (std::string& event : subscriber.events) {
    const Catalog::Topic* topic = catalog.topic(event);
    event = knownName(known, topic != nullptr ? topic->wireName : event, "event", subscriber.place);
  }
  warnIfUnsigned(subscriber.webhook, subscriber.place);
  subscribers_.emplace_back(context_, host_, std::move(subscriber));
}

void Webhooks::warnIfUnsigned(const WebhookConfig& webhook, std::string_view place) {
  if (!webhook.signingKeys.empty()) return;
  host_.monitor().log().write(LogLevel::Warning, "a webhook has no `secret`, so it is not signed", {{"place", place}});
}

void Webhooks::stop() {
  for (ServiceCourier& courier : services_) courier.stop();
  for (EventCourier& courier : subscribers_) courier.stop();
}

void Webhooks::whenIdle(std::function<void()> done) {
  if (std::ranges::all_of(services_, &ServiceCourier::isIdle) &&
      std::ranges::all_of(subscribers_, &EventCourier::isIdle)) {
    return done();
  }
  timer_.expires_after(std::chrono::milliseconds{10});
  timer_.async_wait([this, done = std::move(done)](boost::system::error_code cancelled) {
    if (!cancelled) whenIdle(done);
  });
}

}  // namespace skald::server
