#include "runtime/server/serve.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <csignal>
#include <iostream>

#include "runtime/host/engine_host.hpp"
#include "runtime/host/housekeeper.hpp"
#include "runtime/server/api/api.hpp"
#include "runtime/server/choreographies/bus_watch.hpp"
#include "runtime/server/choreographies/observatory.hpp"
#include "runtime/server/http/http_server.hpp"
#include "runtime/server/rabbitmq/rabbitmq.hpp"
#include "runtime/server/telemetry/span_exporter.hpp"
#include "runtime/server/webhooks/webhooks.hpp"
#include "runtime/store/common/lingering.hpp"

namespace skald::server {
namespace {

constexpr std::chrono::seconds shutdownGrace{10};

/// Raises the limit on open files as far as it may go, and keeps connections within it.
HttpLimits limitsOfThisProcess() {
  constexpr rlim_t otherFiles = 128;
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  if (const rlimit raised{files.rlim_max, files.rlim_max}; ::setrlimit(RLIMIT_NOFILE, &raised) == 0) files = raised;
  HttpLimits limits;
  limits.connections = std::min<rlim_t>(limits.connections, files.rlim_cur - std::min(otherFiles, files.rlim_cur / 2));
  return limits;
}

HttpSecurity securityOf(const Config& config) {
  HttpSecurity security{.loopbackOnly = objectionToOtherAddresses(config)};
  if (config.tls && !config.tls->proxy)
    security.tls = TlsContext::forServer(config.tls->certificate, config.tls->key).value();
  return security;
}

/// It is no mistake if a later deployment brings the service.
void warnOfUnknownServices(const Config& config, const Catalog& catalog, Log& log) {
  for (const TokenConfig& token : config.tokens) {
    for (const std::string& service : token.services.value_or(std::vector<std::string>{})) {
      if (std::ranges::count(catalog.services(), service) > 0) continue;
      log.write(LogLevel::Warning, "a token names a service that no saga calls",
                {{"place", token.place},
                 {"service", service},
                 {"known", fmt::to_string(fmt::join(catalog.services(), ", "))}});
    }
  }
}

class ServerProcess {
 public:
  /// Binds first, so that a bad address leaves no data folder behind. Throws `Refused`.
  explicit ServerProcess(const ServeOptions& options)
      : config_{options.config},
        security_{securityOf(config_)},
        http_{HttpServer::listen(context_, options.listen, limitsOfThisProcess(), security_).value()},
        host_{EngineHost::open(context_, options.data, config_.store).value()},
        housekeeper_{context_, *host_, options.config.retention},
        observatory_{context_, host_->monitor().log(), config_, options.data},
        keepServing_{options.keepServing},
        api_{context_, *host_, config_} {
    host_->monitor().log().configure(config_.log);
    api_.answerChoreographiesFrom(observatory_);
    if (config_.otlp) spans_.emplace(context_, host_->monitor(), *config_.otlp);
  }

  Result<> run(std::vector<ProgramPointer> programs, const choreography::Declarations& choreographies) {
    Result<> outcome;
    host_->engine().start(std::move(programs), [&](Result<> started) {
      outcome = std::move(started);
      if (outcome) outcome = housekeeper_.start();
      if (outcome) outcome = observatory_.start(choreographies);
      if (outcome) outcome = webhooks_.start(config_);
      if (outcome) outcome = rabbitMq_.start(config_);
      if (outcome) outcome = busWatch_.start();
      if (!outcome) return context_.stop();
      warnOfUnknownServices(config_, *host_->engine().catalog(), host_->monitor().log());
      http_->start(api_);
      signals_.async_wait([this](boost::system::error_code, int) { shutDown(); });
      if (keepServing_) askToGoOn();
      std::cout << "Listening on " << (security_.tls ? "https://" : "http://") << http_->address() << '\n'
                << std::flush;
    });
    for (Lingering lingering; !context_.stopped();) {
      lingering.await([this] { return context_.poll() > 0; }, [this] { context_.run_one(); });
    }
    return outcome;
  }

 private:
  void askToGoOn() {
    constexpr std::chrono::milliseconds interval{200};
    asking_.expires_after(interval);
    asking_.async_wait([this](boost::system::error_code /*error*/) {
      if (keepServing_) keepServing_(host_->engine(), observatory_, http_->address()) ? askToGoOn() : shutDown();
    });
  }

  void shutDown() {
    housekeeper_.stop();
    webhooks_.stop();
    rabbitMq_.stop();
    keepServing_ = nullptr;
    // Answers may need the engine, so it has to be idle after the last of them too.
    host_->engine().drain();
    const auto drain = [this] { host_->drain([this] { finish(); }); };
    http_->stop([this, drain] { webhooks_.whenIdle([this, drain] { rabbitMq_.whenIdle(drain); }); });
    const auto giveUp = [this](boost::system::error_code, auto...) {
      host_->monitor().warn("stopping before every request is answered; nothing that was acknowledged is lost");
      context_.stop();
    };
    grace_.expires_after(shutdownGrace);
    grace_.async_wait(giveUp);
    signals_.async_wait(giveUp);
  }

  void finish() {
    if (!spans_) return context_.stop();
    spans_->flush([this] { context_.stop(); });
  }

  Config config_;
  HttpSecurity security_;
  boost::asio::io_context context_{1};
  boost::asio::signal_set signals_{context_, SIGINT, SIGTERM};
  boost::asio::steady_timer grace_{context_};
  boost::asio::steady_timer asking_{context_};
  std::unique_ptr<HttpServer> http_;
  std::unique_ptr<EngineHost> host_;
  Housekeeper housekeeper_;
  Observatory observatory_;
  BusWatch busWatch_{context_, host_->monitor().log(), config_, observatory_};
  decltype(ServeOptions::keepServing) keepServing_;
  Api api_;
  std::optional<SpanExporter> spans_;
  Webhooks webhooks_{context_, *host_};
  RabbitMq rabbitMq_{context_, *host_};
};

}  // namespace

Result<> serve(ServeOptions options) {
  // A closed log pipe or a limit on file size should fail one write, not end the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::optional<ServerProcess> process;
  try {
    process.emplace(options);
  } catch (const Refused& refusal) {
    return refusal.problem;
  }
  return process->run(std::move(options.programs), options.choreographies);
}

}  // namespace skald::server
