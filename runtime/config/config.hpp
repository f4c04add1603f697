#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "runtime/amqp/broker.hpp"
#include "runtime/amqp/bus_wire.hpp"
#include "runtime/config/choreography_section.hpp"
#include "runtime/config/secret.hpp"
#include "runtime/config/token.hpp"
#include "runtime/core/result.hpp"
#include "runtime/engine/service_limits.hpp"
#include "runtime/host/log.hpp"
#include "runtime/host/retention.hpp"
#include "runtime/transport/http/endpoint.hpp"

namespace skald {

enum class Wire : std::uint8_t { Skald, CloudEvents, CloudEventsBinary, CloudEventsBatch };

struct WebhookConfig {
  HttpEndpoint endpoint;
  std::vector<Secret> signingKeys;  // as bytes; each signs every request
  Wire wire = Wire::Skald;
};

/// The queue on the broker that takes a service's commands.
struct QueueConfig {
  std::string name;
  BusWire wire = BusWire::MassTransit;
  std::string typeNamespace;
  bool awaitsAcknowledgement = false;  // else the broker's confirm completes a command that has no replies
};

/// How one type of event, or of reply, is published on the broker and taken from it.
struct EventConfig {
  std::string name;
  std::string place;
  std::optional<BusWire> wire;
  std::string exchange;  // empty for the usual one of its wire
  bool publishes = true;
  bool subscribes = true;
};

/// The subscriber whose cursor says which events the broker has.
inline constexpr std::string_view brokerSubscriber = "(rabbitmq)";

struct RabbitMqConfig {
  Broker broker;
  std::string inbox = "skald";
  BusWire wire = BusWire::MassTransit;
  std::string typeNamespace;
  std::uint16_t prefetch = 1000;
  std::string errorQueue = "error";  // NServiceBus's
  std::string auditQueue;            // empty for none
  std::vector<EventConfig> events;
};

struct ServiceConfig {
  std::string name;
  std::string place;  // FILE:LINE
  ServiceLimits limits;
  std::optional<WebhookConfig> webhook;
  std::optional<QueueConfig> queue;
};

struct SubscriberConfig {
  std::string name;
  std::string place;
  WebhookConfig webhook;
  std::vector<std::string> events;  // empty for all
  bool fromStart = false;           // a new subscriber also gets the events that are stored already
};

struct TlsConfig {
  std::filesystem::path certificate;
  std::filesystem::path key;
  bool proxy = false;  // something in front ends TLS, so there are no files
};

struct OtlpConfig {
  HttpEndpoint endpoint;
  std::string serviceName = "skald";
  Duration interval = std::chrono::seconds{1};  // the longest that a span waits for its batch
};

/// What `skald run --config` reads. The defaults are those of a server without the file.
struct Config {
  std::optional<Secret> store;  // the URL of a PostgreSQL database, in place of the data folder
  std::vector<ServiceConfig> services;
  std::vector<SubscriberConfig> subscribers;
  std::optional<RabbitMqConfig> rabbitMq;
  Retention retention;
  ChoreographyConfig choreographies;
  std::vector<TokenConfig> tokens;
  std::optional<TlsConfig> tls;
  LogOptions log;
  std::optional<OtlpConfig> otlp;
};

/// The problem is `invalid_config`, and names the file and the line.
[[nodiscard]] Result<Config> loadConfig(const std::filesystem::path& file);

}  // namespace skald
