#include "runtime/config/broker_sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/url/parse.hpp>

#include "runtime/core/unicode.hpp"

namespace skald {
namespace {

constexpr std::size_t longestQueueName = 240;  // AMQP allows 255, and `_skipped` may follow
constexpr std::string_view needsRabbitMq = "needs a `[rabbitmq]` table with the broker's `url`";

Broker readBrokerUrl(const Section& section) {
  const auto secret = section.secret("url");
  if (!secret) section.refuse({}, R"(needs `url = "amqp://..."`)");
  const auto url = boost::urls::parse_uri(secret->reveal());
  const std::string scheme = url ? lowerCase(url->scheme()) : "";
  // A password with a `/`, `?` or `#` that is not encoded would end up in a part that may be logged.
  if ((scheme != "amqp" && scheme != "amqps") || url->encoded_host().empty() || url->has_fragment() ||
      url->encoded_target().find('@') != std::string_view::npos) {
    section.refuse("url", "must be a URL such as amqp://user:password@host/vhost, with other characters %-encoded");
  }
  if (url->has_query()) section.refuse("url", "takes no options after `?`; each has a key of its own");
  if (url->has_port() && url->port_number() == 0) section.refuse("url", "needs a port from 1 to 65535");
  const std::uint16_t usualPort = scheme == "amqps" ? 5671 : 5672;
  Broker broker{.secure = scheme == "amqps",
                .host = url->host_address(),
                .port = url->has_port() ? url->port_number() : usualPort,
                .authority = std::string{url->encoded_host_and_port()}};
  if (url->path().size() > 1) broker.virtualHost = url->path().substr(1);
  if (url->has_userinfo()) {
    broker.user = url->user();
    broker.password = Secret{url->password()};
  }
  return broker;
}

Broker readBroker(const Section& section) {
  Broker broker = readBrokerUrl(section);
  if (auto password = section.secret("password")) broker.password = std::move(*password);
  for (const std::string_view key : {"ca_file", "certificate", "key"}) {
    if (section.has(key) && !broker.secure) section.refuse(key, "needs an amqps:// address");
  }
  if (section.has("certificate") != section.has("key")) section.refuse({}, "needs both `certificate` and `key`");
  broker.caFile = section.file("ca_file").value_or("");
  broker.certificate = section.file("certificate").value_or("");
  broker.key = section.file("key").value_or("");
  const auto heartbeat = section.duration("heartbeat", std::chrono::seconds{1}, std::chrono::minutes{10});
  if (heartbeat) broker.heartbeat = std::chrono::ceil<std::chrono::seconds>(*heartbeat);
  broker.queueType = static_cast<QueueType>(section.choice("queue_type", {"classic", "quorum"}).value_or(0));
  return broker;
}

std::optional<std::string> readBusName(const Section& section, std::string_view key) {
  auto name = section.text(key);
  const auto isControl = [](unsigned char byte) { return std::iscntrl(byte) != 0; };
  if (name && (name->empty() || name->size() > longestQueueName || std::ranges::any_of(*name, isControl))) {
    section.refuse(key, fmt::format("must be a name of 1 to {} bytes", longestQueueName));
  }
  return name;
}

std::optional<BusWire> readBusWire(const Section& section) {
  const auto choice = section.choice("wire", {"masstransit", "myservicebus", "nservicebus", "cloudevents"});
  return choice ? std::optional{static_cast<BusWire>(*choice)} : std::nullopt;
}

std::optional<std::string> readNamespace(const Section& section) {
  auto space = readBusName(section, "namespace");
  if (space && (space->find_first_of(" :,;[]") != std::string::npos || space->ends_with('.'))) {
    section.refuse("namespace", R"(must be names with dots between them, such as "Shop.Contracts")");
  }
  return space;
}

/// Other buses put it in addresses, and allow no more than this.
std::string readInbox(const Section& section, const std::string& otherwise) {
  std::string inbox = readBusName(section, "inbox").value_or(otherwise);
  const auto fits = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || std::string_view{"-_."}.find(static_cast<char>(byte)) != std::string_view::npos;
  };
  if (!std::ranges::all_of(inbox, fits) || inbox.starts_with("amq.")) {
    section.refuse("inbox", "may have only letters, digits, `-`, `_` and `.`, and cannot begin with `amq.`");
  }
  return inbox;
}

EventConfig readEvent(const Section& section) {
  section.allowOnly({"wire", "exchange", "publish", "subscribe"});
  return {.name = section.name(),
          .place = section.place(),
          .wire = readBusWire(section),
          .exchange = readBusName(section, "exchange").value_or(""),
          .publishes = section.boolean("publish").value_or(true),
          .subscribes = section.boolean("subscribe").value_or(true)};
}

}  // namespace

std::optional<RabbitMqConfig> readRabbitMq(const Section& root) {
  const auto section = root.section("rabbitmq");
  if (!section) {
    if (root.has("events")) root.refuse("events", needsRabbitMq);
    return std::nullopt;
  }
  section->allowOnly({"url", "password", "inbox", "wire", "namespace", "queue_type", "prefetch", "heartbeat", "ca_file",
                      "certificate", "key", "error_queue", "audit_queue"});
  RabbitMqConfig config{readBroker(*section)};
  config.inbox = readInbox(*section, config.inbox);
  config.wire = readBusWire(*section).value_or(config.wire);
  config.typeNamespace = readNamespace(*section).value_or("");
  config.prefetch = static_cast<std::uint16_t>(section->integer("prefetch", 1, UINT16_MAX).value_or(config.prefetch));
  config.errorQueue = readBusName(*section, "error_queue").value_or(config.errorQueue);
  config.auditQueue = readBusName(*section, "audit_queue").value_or("");
  if (config.errorQueue == config.inbox || config.auditQueue == config.inbox) {
    section->refuse({}, "needs an inbox that is neither its error queue nor its audit queue");
  }
  for (const Section& event : root.sections("events")) config.events.push_back(readEvent(event));
  return config;
}

QueueConfig readQueue(const Section& service, const std::optional<RabbitMqConfig>& rabbitMq) {
  if (!rabbitMq) service.refuse("queue", needsRabbitMq);
  if (service.has("webhook")) service.refuse("queue", "cannot stand beside a `webhook`");
  if (service.has("concurrency")) {
    service.refuse("concurrency", "has no effect on a queue, whose consumers take what they can; `rate` has");
  }
  service.allowOnly({"queue", "wire", "namespace", "acknowledge", "rate"});
  QueueConfig queue{.name = *readBusName(service, "queue"),
                    .wire = readBusWire(service).value_or(rabbitMq->wire),
                    .typeNamespace = readNamespace(service).value_or(rabbitMq->typeNamespace),
                    .awaitsAcknowledgement = service.choice("acknowledge", {"broker", "reply"}) == 1};
  if (queue.name == rabbitMq->inbox) service.refuse("queue", "is Skald's own inbox");
  return queue;
}

Result<Config> loadBrokerConfig(const std::filesystem::path& file) {
  try {
    const Section root = Section::read(file);
    root.allowOnly({"rabbitmq", "events", "services"});
    if (!root.has("rabbitmq")) return Problem{"invalid_config", fmt::format("{} {}", file.string(), needsRabbitMq)};
    for (const Section& service : root.sections("services")) {
      if (!service.has("queue")) service.refuse({}, "needs a `queue`");
    }
  } catch (const Refused& refusal) {
    return refusal.problem;
  }
  return loadConfig(file);
}

}  // namespace skald
