#include <skald/host.hpp>

#include <fmt/format.h>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <future>
#include <ranges>

#include "runtime/config/broker_sections.hpp"
#include "runtime/core/json.hpp"
#include "runtime/embed/embedded_runtime.hpp"
#include "runtime/embed/thread_pool.hpp"
#include "runtime/host/engine_host.hpp"
#include "runtime/server/api/api.hpp"
#include "runtime/server/http/http_server.hpp"
#include "runtime/server/rabbitmq/rabbitmq.hpp"

namespace skald {
namespace embed {
namespace {

constexpr std::chrono::seconds closingGrace{10};

using WorkGuard = boost::asio::executor_work_guard<boost::asio::io_context::executor_type>;

/// Each remote service must have a way to get its commands, and each queue a service that is not served here.
Result<Config> brokerConfigOf(const HostOptions& options) {
  Result<Config> config = options.rabbitmq.empty() ? Config{} : loadBrokerConfig(options.rabbitmq);
  if (!config) return config;
  std::vector<std::string> polled = options.remoteServices;
  for (const ServiceConfig& service : config->services) {
    const auto isIt = [&](const std::string& name) { return foldName(name) == foldName(service.name); };
    if (std::erase_if(polled, isIt) > 0 && std::ranges::none_of(options.limits | std::views::keys, isIt)) continue;
    return Problem{"invalid_options",
                   fmt::format("{}: {} has a queue, so it belongs in `remoteServices` and not in `limits`",
                               service.place, service.name)};
  }
  if (polled.empty() || !options.listen.empty()) return config;
  return Problem{"invalid_options", "`remoteServices` needs `listen` or queues, or no worker can reach them"};
}

/// An `io_context` with a thread of its own.
class Loop {
 public:
  explicit Loop(const Ground* owner)
      : thread_{[this, owner] {
          Ground::serving = owner;
          context.run();
        }} {}
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  ~Loop() { halt(); }

  void halt() {
    context.stop();
    if (thread_.joinable()) thread_.join();
  }

  boost::asio::io_context context{1};

 private:
  WorkGuard work_{context.get_executor()};
  std::thread thread_;
};

/// The engine and the HTTP API, with the thread that they share.
class EngineRoom {
 public:
  /// Binds first, so that a bad address leaves no data folder behind. Throws `Refused`.
  EngineRoom(const HostOptions& options, const Ground* owner)
      : loop{owner},
        http{options.listen.empty() ? nullptr : server::HttpServer::listen(loop.context, options.listen, {}).value()},
        host{EngineHost::open(loop.context, options.data,
                              options.store.empty() ? std::nullopt : std::optional{Secret{options.store}})
                 .value()} {}
  EngineRoom(const EngineRoom&) = delete;
  EngineRoom& operator=(const EngineRoom&) = delete;
  ~EngineRoom() { loop.halt(); }

  Result<> start(std::vector<ProgramPointer> programs, const Config& config) {
    const auto started = std::make_shared<std::promise<Result<>>>();
    std::future<Result<>> outcome = started->get_future();
    boost::asio::post(loop.context, [this, started, &config, programs = std::move(programs)] {
      host->engine().start(programs, [this, started, &config](const Result<>& result) {
        started->set_value(result ? rabbitMq.start(config) : result);
      });
    });
    return outcome.get();
  }

  void serveHttp() {
    if (http) http->start(api.emplace(loop.context, *host));
  }

  /// Gives up after a while: nothing that was acknowledged is lost either way.
  void finish() {
    const auto drained = std::make_shared<std::promise<void>>();
    const std::future<void> done = drained->get_future();
    boost::asio::post(loop.context, [this, drained] {
      rabbitMq.stop();
      const auto drain = [this, drained] {
        rabbitMq.whenIdle([this, drained] { host->drain([drained] { drained->set_value(); }); });
      };
      return http ? http->stop(drain) : drain();
    });
    done.wait_for(closingGrace);
  }

  Loop loop;
  std::unique_ptr<server::HttpServer> http;
  std::unique_ptr<EngineHost> host;
  std::optional<server::Api> api;
  server::RabbitMq rabbitMq{loop.context, *host};
};

}  // namespace

class DurableGround final : public Ground {
 public:
  explicit DurableGround(HostOptions options) : options_{std::move(options)} {}

  Result<> open(std::vector<ProgramPointer> programs, std::function<void(const Unit&)> watch) override {
    const Result<Config> config = brokerConfigOf(options_);
    if (!config) return config.problem();
    auto room = std::make_unique<EngineRoom>(options_, this);
    room->host->monitor().watch(std::move(watch));
    if (Result<> started = room->start(std::move(programs), *config); !started) return started;
    if (options_.context != nullptr) callersWork_.emplace(options_.context->get_executor());
    const std::scoped_lock lock{mutex_};
    if (room->http) address_ = room->http->address();
    room_ = std::move(room);
    open_ = true;
    boost::asio::post(room_->loop.context, [this] {
      onEngineThreadOf = this;
      room_->serveHttp();
    });
    return {};
  }

  void close() override {
    if (coroutines_) coroutines_->halt();
    room_->finish();
    std::vector<Task> dropped;
    {
      const std::scoped_lock lock{mutex_};
      open_ = false;
      dropped.swap(mailbox_);
    }
    room_->loop.halt();
    room_.reset();
    dropped.clear();
    pool_.join();
    coroutines_.reset();
    callersWork_.reset();
  }

  Engine& engine() override { return room_->host->engine(); }
  Store& store() override { return room_->host->store(); }
  void watchFeed(const Task& listener) override { room_->host->monitor().watchFeed(listener); }
  void warn(std::string_view line) override { room_->host->monitor().warn(line); }

  void after(Duration delay, Task task) override {
    const auto timer = std::make_shared<boost::asio::steady_timer>(room_->loop.context, delay);
    timer->async_wait([timer, task = std::move(task)](boost::system::error_code) { task(); });
  }

  // Whatever gathers while the engine is busy crosses in one go.
  void post(Task task) override {
    const std::scoped_lock lock{mutex_};
    if (!open_) return;
    mailbox_.push_back(std::move(task));
    if (mailbox_.size() == 1) boost::asio::post(room_->loop.context, [this] { emptyMailbox(); });
  }

  void work(Task task) override {
    if (options_.context == nullptr) return pool_.run(std::move(task));
    boost::asio::post(*options_.context, std::move(task));
  }

  void block(const std::function<void(Task)>& begin) override {
    const auto woken = std::make_shared<std::promise<void>>();
    const std::future<void> done = woken->get_future();
    begin([woken] { woken->set_value(); });
    done.wait();
  }

  [[nodiscard]] bool isEngineThread() const override { return onEngineThreadOf == this; }

  [[nodiscard]] Duration elapsed() const override {
    return std::chrono::floor<Duration>(std::chrono::steady_clock::now().time_since_epoch());
  }

  boost::asio::io_context& coroutineContext() override {
    if (options_.context != nullptr) return *options_.context;
    std::call_once(firstCoroutine_, [this] { coroutines_.emplace(this); });
    return coroutines_->context;
  }

  [[nodiscard]] std::string address() const {
    const std::scoped_lock lock{mutex_};
    return address_;
  }

 private:
  void emptyMailbox() {
    std::vector<Task> tasks;
    {
      const std::scoped_lock lock{mutex_};
      tasks.swap(mailbox_);
    }
    for (const Task& task : tasks) task();
  }

  static inline thread_local const Ground* onEngineThreadOf = nullptr;

  const HostOptions options_;
  std::unique_ptr<EngineRoom> room_;
  ThreadPool pool_;
  std::once_flag firstCoroutine_;
  std::optional<Loop> coroutines_;
  std::optional<WorkGuard> callersWork_;

  mutable std::mutex mutex_;  // of all below
  bool open_ = false;
  std::vector<Task> mailbox_;
  std::string address_;
};

}  // namespace embed

Host::Host(const HostOptions& options) : Host{options, std::make_shared<embed::DurableGround>(options)} {}

Host::Host(const HostOptions& options, const std::shared_ptr<embed::DurableGround>& ground)
    : HostBase{embed::makeRuntime(ground, {options.remoteServices, options.concurrency, options.limits})},
      ground_{ground.get()} {}

std::string Host::address() const { return ground_->address(); }

}  // namespace skald
