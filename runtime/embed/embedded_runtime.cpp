#include "runtime/embed/embedded_runtime.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "runtime/core/program_file.hpp"
#include "runtime/core/require.hpp"
#include "runtime/embed/queries.hpp"
#include "runtime/embed/subscription.hpp"

namespace skald::embed {
namespace {

constexpr std::size_t callbacksAtOnce = 64;

/// Makes a callback that answers `not_running` if it is dropped, as it is when the engine stops.
template <class T>
Callback<T> neverDropped(Callback<T> done) {
  struct Owed {
    Callback<T> done;
    // NOLINTNEXTLINE(bugprone-exception-escape): callbacks must not throw
    ~Owed() {
      if (done) done(notRunning());
    }
  };
  const auto owed = std::make_shared<Owed>();
  owed->done = std::move(done);
  return [owed](Result<T> result) { std::exchange(owed->done, nullptr)(std::move(result)); };
}

Result<detail::Sent> sentOf(Receipt receipt, bool forReply) {
  if (receipt.outcome == Outcome::Rejected || receipt.earlier == Outcome::Rejected) {
    return receipt.error.value_or(Problem{"rejected", "the message was rejected"});
  }
  if (receipt.timedOut) {
    return Problem{"timed_out", fmt::format("message {} is stored, but {} yet", receipt.id,
                                            forReply ? "has no reply" : "its instances have not ended")};
  }
  detail::Sent sent{{std::move(receipt.id), receipt.outcome}};
  for (InstanceOutcome& one : receipt.instances) {
    sent.accepted.instances.push_back(
        {std::move(one.address.saga), std::move(one.address.key), std::move(one.state), one.status, one.revision});
  }
  if (!forReply) return sent;
  if (!receipt.response) return Problem{"no_reply", fmt::format("no saga replies: {}", nameOf(receipt.outcome))};
  if (receipt.response->error) return Problem{"no_reply", *receipt.response->error};
  sent.reply = {std::move(receipt.response->type), std::move(receipt.response->data)};
  return sent;
}

class EmbeddedRuntime final : public detail::Runtime {
 public:
  EmbeddedRuntime(GroundPointer ground, Setup setup) : ground_{std::move(ground)}, setup_{std::move(setup)} {}
  EmbeddedRuntime(const EmbeddedRuntime&) = delete;
  EmbeddedRuntime& operator=(const EmbeddedRuntime&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): a host that cannot stop must not be left running
  ~EmbeddedRuntime() override {
    require(Ground::serving != ground_.get(), "a host is not destroyed by its own handler or callback");
    shutDown();
  }

  void add(const detail::Programs& programs) override {
    const auto lock = settingUp();
    for (const ProgramPointer& program : programs) {
      const auto same = std::ranges::find_if(setup_.programs, [&](const ProgramPointer& other) {
        return other->saga == program->saga && other->version == program->version;
      });
      if (same == setup_.programs.end()) {
        setup_.programs.push_back(program);
      } else if (!sameCode(**same, *program)) {
        throw Refused{{"duplicate_saga", fmt::format("the host already has another saga {} version {}", program->saga,
                                                     program->version)}};
      }
    }
  }

  void load(const std::filesystem::path& bytecode) override { add(readBytecode(bytecode).value()); }

  void serve(std::string_view command, detail::CommandHandler handler) override {
    const auto lock = settingUp();
    if (!setup_.handlers.emplace(command, std::move(handler)).second) {
      throw Refused{{"served_twice", fmt::format("{} already has a handler", command)}};
    }
  }

  void subscribe(std::string_view event, std::string name, detail::EventHandler handler) override {
    const auto lock = settingUp();
    if (name.empty()) name = event;
    if (!subscriptions_.try_emplace(name, ground_, std::string{event}, name, std::move(handler)).second) {
      throw Refused{{"not_allowed", fmt::format("there is a subscription {} already; name this one", name)}};
    }
  }

  void start() override {
    {
      const auto lock = settingUp();
      if (setup_.concurrency == 0) throw Refused{{"invalid_options", "`concurrency` must be at least 1"}};
      checkServed(setup_).value();
      ground_->open(setup_.programs, [this](const Unit& unit) { stored(unit); }).value();
      phase_ = Phase::Running;
      ground_->post([this] { beginServing(); });
    }
    onEngineThread([] {});
  }

  void stop() override {
    if (Ground::serving == ground_.get()) {
      throw Refused{{"not_allowed", "a host cannot be stopped by its own handler or callback, which it waits for"}};
    }
    shutDown();
  }

  void send(JsonMessage message, SendOptions options, bool forReply, Callback<detail::Sent> done) override {
    const Wait::For unlessReply = options.untilFinal ? Wait::For::Final : Wait::For::Nothing;
    const Wait wait{forReply ? Wait::For::Reply : unlessReply, std::clamp(options.timeout, Duration{}, longestWait)};
    Message outgoing{.type = std::move(message.type),
                     .id = std::move(options.id),
                     .data = std::move(message.data),
                     .actor = std::move(options.actor),
                     .headers = std::move(options.headers),
                     .traceparent = std::move(options.traceparent),
                     .tracestate = std::move(options.tracestate),
                     .ifRevision = options.ifRevision};
    Callback<Receipt> answer = neverDropped<Receipt>([forReply, done = std::move(done)](Result<Receipt> receipt) {
      done(receipt ? sentOf(std::move(*receipt), forReply) : receipt.problem());
    });
    ground_->post([this, outgoing = std::move(outgoing), wait, answer = std::move(answer)]() mutable {
      ground_->engine().submit(std::move(outgoing), wait, std::move(answer));
    });
  }

  void inspect(std::string saga, std::string key, std::optional<Duration> timeout,
               Callback<Snapshot<AnySaga>> done) override {
    ground_->post([this, address = Address{saga, key}, timeout, done = neverDropped(std::move(done))] {
      return timeout ? waits_.add(address, *timeout, done) : readSnapshot(*ground_, address, done);
    });
  }

  void history(std::string saga, std::string key, Callback<std::vector<HistoryEntry>> done) override {
    ground_->post([this, address = Address{saga, key}, done = neverDropped(std::move(done))] {
      readHistory(*ground_, address, done);
    });
  }

  void list(std::string saga, InstanceQuery query, Callback<InstanceList> done) override {
    ground_->post(
        [this, saga, query, done = neverDropped(std::move(done))] { listInstances(*ground_, saga, query, done); });
  }

  void deploy(std::variant<detail::Programs, std::filesystem::path> what, Callback<> done) override {
    const auto* path = std::get_if<std::filesystem::path>(&what);
    auto programs = path != nullptr ? readBytecode(*path) : std::get<detail::Programs>(std::move(what));
    ground_->post([this, programs = std::move(programs), done = neverDropped(std::move(done))] {
      if (!programs) return done(programs.problem());
      Setup extended = setup_;
      extended.programs.insert(extended.programs.end(), programs->begin(), programs->end());
      if (const Result<> served = checkServed(extended); !served) return done(served);
      ground_->engine().deploy(*programs, [this, programs = extended.programs, done](const Result<>& deployed) {
        if (deployed) setup_.programs = programs;
        if (deployed && !closing_) serveCatalog();
        done(deployed);
      });
    });
  }

  void versions(std::string saga, Callback<std::vector<VersionSummary>> done) override {
    ground_->post([this, saga, done = neverDropped(std::move(done))] { countVersions(*ground_, saga, done); });
  }

  void activate(std::string saga, std::uint32_t version, Callback<> done) override {
    ground_->post(
        [=, this, done = neverDropped(std::move(done))] { ground_->engine().chooseVersion(saga, version, done); });
  }

  void retire(std::string saga, std::uint32_t version, Callback<> done) override {
    ground_->post([=, this, done = neverDropped(std::move(done))] { ground_->engine().retire(saga, version, done); });
  }

  void migrate(std::string saga, MigrateOptions options, Callback<Migrated> done) override {
    ground_->post([=, this, done = neverDropped(std::move(done))] { migrateInstances(*ground_, saga, options, done); });
  }

  void block(const std::function<void(Task)>& begin) override { ground_->block(begin); }
  void offload(Task task) override { return ground_->isEngineThread() ? callbacks_->push(std::move(task)) : task(); }

 private:
  enum class Phase : std::uint8_t { SettingUp, Running, Stopped };

  [[nodiscard]] std::unique_lock<std::mutex> settingUp() {
    std::unique_lock lock{mutex_};
    if (phase_ != Phase::SettingUp) throw Refused{{"not_allowed", "a host is set up before `start`, and starts once"}};
    return lock;
  }

  void onEngineThread(const Task& task) {
    ground_->block([&](Task wake) {
      ground_->post([&task, wake = neverDropped<std::monostate>([wake = std::move(wake)](auto&&) { wake(); })] {
        task();
        wake({});
      });
    });
  }

  void serveCatalog() {
    for (auto& [name, handlers] : handlersByService(setup_.handlers, *ground_->engine().catalog())) {
      if (const auto known = std::ranges::find(services_, name, &Service::name); known != services_.end()) {
        known->addHandlers(std::move(handlers));
      } else {
        services_.emplace_back(ground_, name, std::move(handlers), setup_.concurrency).poll();
      }
    }
  }

  void beginServing() {
    for (const auto& [service, limits] : setup_.limits) ground_->engine().limit(service, limits);
    serveCatalog();
    for (auto& [name, subscription] : subscriptions_) subscription.begin();
  }

  void stored(const Unit& unit) {
    waits_.stored(unit);
    if (unit.events.empty()) return;
    for (auto& [name, subscription] : subscriptions_) subscription.feedHasGrown();
  }

  // Waits end first, as a handler may be in one. The engine then still takes what the last handlers give it.
  void shutDown() {
    const std::scoped_lock oneAtATime{stopping_};
    if (const std::scoped_lock lock{mutex_}; std::exchange(phase_, Phase::Stopped) != Phase::Running) return;
    onEngineThread([this] {
      closing_ = true;
      for (Service& service : services_) service.close();
      for (auto& [name, subscription] : subscriptions_) subscription.close();
      waits_.close();
      ground_->engine().drain();
    });
    for (Service& service : services_) service.awaitHandlers();
    for (auto& [name, subscription] : subscriptions_) subscription.awaitHandler();
    ground_->close();
  }

  const GroundPointer ground_;
  std::mutex stopping_;
  std::mutex mutex_;  // of the phase, and of what is set up
  Phase phase_ = Phase::SettingUp;
  Setup setup_;

  const std::shared_ptr<Lane> callbacks_ = std::make_shared<Lane>(ground_, callbacksAtOnce);
  bool closing_ = false;
  std::list<Service> services_;
  std::map<std::string, Subscription> subscriptions_;
  EndWaits waits_{*ground_};
};

}  // namespace

std::unique_ptr<detail::Runtime> makeRuntime(GroundPointer ground, Setup setup) {
  return std::make_unique<EmbeddedRuntime>(std::move(ground), std::move(setup));
}

}  // namespace skald::embed
