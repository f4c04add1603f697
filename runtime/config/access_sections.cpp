#include "runtime/config/access_sections.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/config/delivery_sections.hpp"
#include "runtime/core/unicode.hpp"

namespace skald {
namespace {

constexpr std::size_t shortestToken = 20;

void readRoles(const Section& section, TokenConfig& token) {
  const std::vector<std::string> roles = section.texts("roles").value_or(std::vector<std::string>{});
  if (roles.empty()) section.refuse({}, R"(needs `roles`, a list of "send", "work", "read", "inspect" and "operate")");
  for (const std::string& written : roles) {
    const std::string role = lowerCase(written);
    bool* const granted = role == "send"      ? &token.sends
                          : role == "work"    ? &token.works
                          : role == "read"    ? &token.reads
                          : role == "inspect" ? &token.inspects
                          : role == "operate" ? &token.operates
                                              : nullptr;
    if (granted == nullptr)
      section.refuse("roles", "has an unknown role; the choices are: send, work, read, inspect, operate");
    *granted = true;
  }
  token.services = section.texts("services");
  if (token.services && (!token.works || token.operates)) {
    section.refuse("services", R"(is for a token with the role "work" and without "operate")");
  }
  if (token.works && !token.operates && (!token.services || token.services->empty())) {
    section.refuse({}, R"(needs `services`, whose calls it may work on; ["*"] stands for all)");
  }
  if (token.services && std::ranges::count(*token.services, "*") > 0) token.services.reset();
}

std::vector<TokenDigest> readDigests(const Section& section) {
  std::vector<TokenDigest> digests;
  for (const std::string& hex : section.texts("sha256").value_or(std::vector<std::string>{})) {
    const auto digest = TokenDigest::parse(hex);
    if (!digest)
      section.refuse("sha256", "must be the token's hash in 64 hexadecimal digits, as `skald token` prints it");
    digests.push_back(*digest);
  }
  if (section.isText("token")) {
    section.refuse("token",
                   R"(must not stand in this file; write { env = "NAME" } or { file = "PATH" }, or give `sha256`)");
  }
  if (const auto secret = section.secret("token")) {
    if (secret->reveal().size() < shortestToken || !isTokenText(secret->reveal())) {
      section.refuse(
          "token",
          fmt::format("must have at least {} ASCII characters and no spaces; `skald token` makes one", shortestToken));
    }
    digests.push_back(TokenDigest::of(secret->reveal()));
  }
  if (digests.empty()) section.refuse({}, "needs `sha256` or `token`; `skald token` makes one");
  return digests;
}

TokenConfig readToken(const Section& section, const std::vector<TokenConfig>& earlier) {
  section.allowOnly({"roles", "services", "sha256", "token"});
  if (const auto flaw = flawInTokenName(section.name())) section.refuse({}, *flaw);
  TokenConfig token{section.name(), section.place(), readDigests(section)};
  readRoles(section, token);
  for (const TokenConfig& other : earlier) {
    if (std::ranges::find_first_of(token.digests, other.digests) == token.digests.end()) continue;
    section.refuse({}, fmt::format("is the same token as `tokens.{}`", other.name));
  }
  return token;
}

TlsConfig readTls(const Section& section, bool hasTokens) {
  section.allowOnly({"certificate", "key", "proxy"});
  if (section.boolean("proxy").value_or(false)) {
    if (section.has("certificate") || section.has("key"))
      section.refuse("proxy", "leaves no use for a certificate or a key");
    if (!hasTokens) section.refuse("proxy", "needs tokens, as the proxy lets others in; `skald token` makes one");
    return {.proxy = true};
  }
  if (!section.has("certificate") || !section.has("key")) {
    section.refuse({}, "needs the files `certificate` and `key`, or `proxy = true`");
  }
  return {*section.file("certificate"), *section.file("key")};
}

OtlpConfig readOtlp(const Section& section) {
  section.allowOnly({"endpoint", "headers", "ca_file", "timeout", "service_name", "interval"});
  OtlpConfig otlp{readEndpoint(section, "endpoint")};
  if (otlp.endpoint.target.reveal() == "/") otlp.endpoint.target = Secret{"/v1/traces"};
  otlp.serviceName = section.text("service_name").value_or(otlp.serviceName);
  otlp.interval =
      section.duration("interval", std::chrono::milliseconds{1}, std::chrono::minutes{1}).value_or(otlp.interval);
  return otlp;
}

}  // namespace

void readAccess(const Section& root, Config& config) {
  for (const Section& section : root.sections("tokens")) config.tokens.push_back(readToken(section, config.tokens));
  if (root.has("tokens") && config.tokens.empty()) root.refuse("tokens", "is empty; `skald token` makes one");
  if (const auto tls = root.section("tls")) config.tls = readTls(*tls, !config.tokens.empty());
}

void readTelemetry(const Section& root, Config& config) {
  if (const auto log = root.section("log")) {
    log->allowOnly({"level", "format"});
    if (const auto level = log->choice("level", {"debug", "info", "warning", "error"})) {
      config.log.level = static_cast<LogLevel>(*level);
    }
    config.log.format = static_cast<LogFormat>(log->choice("format", {"auto", "json", "text"}).value_or(0));
  }
  if (const auto otlp = root.section("otlp")) config.otlp = readOtlp(*otlp);
}

}  // namespace skald
