#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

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

struct ServiceConfig {
  std::string name;
  std::string place;  // FILE:LINE
  ServiceLimits limits;
  std::optional<WebhookConfig> webhook;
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
  std::vector<ServiceConfig> services;
  std::vector<SubscriberConfig> subscribers;
  Retention retention;
  std::vector<TokenConfig> tokens;
  std::optional<TlsConfig> tls;
  LogOptions log;
  std::optional<OtlpConfig> otlp;
};

/// The problem is `invalid_config`, and names the file and the line.
[[nodiscard]] Result<Config> loadConfig(const std::filesystem::path& file);

}  // namespace skald
