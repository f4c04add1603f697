#include "runtime/server/webhooks/webhooks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <set>

#include "runtime/server/known_names.hpp"

namespace skald::server {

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
  for (std::string& event : subscriber.events) event = knownEvent(catalog, event, subscriber.place, false);
  warnIfUnsigned(subscriber.webhook, subscriber.place);
  auto sink = webhookSink(Receiver{context_, subscriber.webhook, subscriber.place});
  subscribers_.emplace_back(context_, host_, std::move(subscriber), std::move(sink));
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
