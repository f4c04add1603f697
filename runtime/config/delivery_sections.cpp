#include "runtime/config/delivery_sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "runtime/config/broker_sections.hpp"
#include "runtime/core/unicode.hpp"
#include "runtime/transport/base64.hpp"

namespace skald {
namespace {

constexpr std::size_t webhookConcurrency = 64;  // each takes a connection
constexpr std::int64_t largestCount = 1'000'000;
constexpr std::size_t shortestSigningKey = 16;

const std::vector<std::string_view> webhookKeys{"webhook", "secret",  "previous_secret", "wire",
                                                "timeout", "ca_file", "headers"};

void allowWebhookKeysAnd(const Section& section, Section::Names others) {
  std::vector<std::string_view> known = webhookKeys;
  known.insert(known.end(), others);
  section.allowOnly(known);
}

/// Standard Webhooks libraries take `whsec_` and the key in Base64; any other text is the key itself.
Secret signingKeyOf(const Section& section, std::string_view key) {
  constexpr std::string_view prefix = "whsec_";
  const std::string text = section.secret(key)->reveal();
  const auto bytes = text.starts_with(prefix) ? decodeBase64(text.substr(prefix.size())) : text;
  if (!bytes) section.refuse(key, "starts with whsec_, so the rest must be Base64");
  if (bytes->size() < shortestSigningKey) {
    section.refuse(key, fmt::format("must have at least {} bytes, or it can be guessed", shortestSigningKey));
  }
  return Secret{*bytes};
}

WebhookConfig readWebhook(const Section& section) {
  WebhookConfig webhook{.endpoint = readEndpoint(section, "webhook")};
  for (const auto& [name, value] : webhook.endpoint.headers) {
    const std::string lower = lowerCase(name);
    if (lower.starts_with("webhook-") || lower.starts_with("ce-") || lower == "idempotency-key" ||
        lower == "traceparent" || lower == "tracestate") {
      section.section("headers")->refuse(name, "is set by Skald");
    }
  }
  if (section.has("previous_secret") && !section.has("secret")) section.refuse("previous_secret", "needs a `secret`");
  for (const std::string_view key : {"secret", "previous_secret"}) {
    if (section.has(key)) webhook.signingKeys.push_back(signingKeyOf(section, key));
  }
  webhook.wire = static_cast<Wire>(
      section.choice("wire", {"skald", "cloudevents", "cloudevents-binary", "cloudevents-batch"}).value_or(0));
  return webhook;
}

std::optional<Rate> parseRate(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  const std::string_view digits = trimSpace(text.substr(0, slash));
  const std::string unit{trimSpace(text.substr(slash + 1))};
  std::uint32_t count = 0;
  const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), count).ptr;
  const auto period = parseDuration(unit.find_first_of("0123456789") == std::string::npos ? "1" + unit : unit);
  if (end != digits.data() + digits.size() || count == 0 || count > largestCount) return std::nullopt;
  if (!period || *period < std::chrono::milliseconds{1} || *period > std::chrono::days{1}) return std::nullopt;
  return Rate{count, *period};
}

std::optional<Rate> readRate(const Section& section) {
  if (!section.has("rate")) return std::nullopt;
  if (section.isInteger("rate")) return Rate{static_cast<std::uint32_t>(*section.integer("rate", 1, largestCount))};
  const auto rate = parseRate(*section.text("rate"));
  if (!rate) section.refuse("rate", R"(must be a count and a time of up to a day, such as "100/s" or "30/5m")");
  return rate;
}

BreakerPolicy readBreaker(const Section& service) {
  if (service.isFalse("breaker")) return {.failures = 0};
  const auto section = service.section("breaker");
  if (!section) return ServiceLimits{}.breaker;
  BreakerPolicy policy;
  section->allowOnly({"failures", "pause", "max_pause"});
  policy.failures = static_cast<std::uint32_t>(section->integer("failures", 1, 10'000).value_or(policy.failures));
  policy.pause = section->duration("pause", std::chrono::milliseconds{1}, std::chrono::hours{1}).value_or(policy.pause);
  policy.longestPause = section->duration("max_pause", policy.pause, std::chrono::days{1})
                            .value_or(std::max(policy.pause, policy.longestPause));
  return policy;
}

}  // namespace

HttpEndpoint readEndpoint(const Section& section, std::string_view urlKey) {
  const auto url = section.secret(urlKey);
  if (!url) section.refuse({}, fmt::format(R"(needs `{} = "https://..."`)", urlKey));
  auto parsed = parseEndpoint(url->reveal());
  if (!parsed) section.refuse(urlKey, parsed.problem().message);
  HttpEndpoint endpoint = std::move(*parsed);
  if (section.has("ca_file") && !endpoint.secure) section.refuse("ca_file", "needs an https:// address");
  endpoint.caFile = section.file("ca_file").value_or("");
  endpoint.timeout =
      section.duration("timeout", std::chrono::milliseconds{1}, std::chrono::hours{1}).value_or(endpoint.timeout);
  const auto headers = section.section("headers");
  for (const std::string& name : headers ? headers->keys() : std::vector<std::string>{}) {
    Secret value = *headers->secret(name);
    if (const auto flaw = flawInHeader(name, value.reveal())) headers->refuse(name, *flaw);
    endpoint.headers.emplace_back(name, std::move(value));
  }
  return endpoint;
}

ServiceConfig readService(const Section& section, const std::optional<RabbitMqConfig>& rabbitMq) {
  if (section.has("queue")) {
    return {.name = section.name(),
            .place = section.place(),
            .limits = {.rate = readRate(section), .pushed = true},
            .queue = readQueue(section, rabbitMq)};
  }
  allowWebhookKeysAnd(section, {"queue", "concurrency", "rate", "breaker"});
  ServiceConfig service{section.name(), section.place(), {.rate = readRate(section), .breaker = readBreaker(section)}};
  if (section.has("webhook")) {
    service.webhook = readWebhook(section);
    if (service.webhook->wire == Wire::CloudEventsBatch) {
      section.refuse("wire", "cannot be a batch, as each command needs its own response");
    }
    service.limits.pushed = true;
    service.limits.concurrency = webhookConcurrency;
  }
  for (const std::string_view key : webhookKeys) {
    if (section.has(key) && !service.webhook) section.refuse(key, "needs a `webhook`");
  }
  if (const auto cap = section.integer("concurrency", 1, largestCount)) {
    service.limits.concurrency = static_cast<std::size_t>(*cap);
  }
  return service;
}

SubscriberConfig readSubscriber(const Section& section) {
  allowWebhookKeysAnd(section, {"events", "from"});
  if (section.name().empty() || section.name().size() > 100) section.refuse({}, "needs a name of 1 to 100 bytes");
  if (section.name() == brokerSubscriber) section.refuse({}, "has the name under which events go to RabbitMQ");
  SubscriberConfig subscriber{section.name(), section.place(), readWebhook(section)};
  if (auto events = section.texts("events")) {
    if (events->empty()) section.refuse("events", "is empty; leave it out to get every event");
    subscriber.events = std::move(*events);
  }
  subscriber.fromStart = section.choice("from", {"now", "start"}) == 1;
  return subscriber;
}

}  // namespace skald
