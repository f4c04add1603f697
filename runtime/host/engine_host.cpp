#include "runtime/host/engine_host.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <random>

#include "runtime/store/postgres/postgres_store.hpp"
#include "runtime/store/sqlite/sqlite_store.hpp"

namespace skald {
namespace {

// Timers count elapsed time, but wake-ups are times of day: this bounds the delay when the clock is set or the machine
// has slept.
constexpr Duration longestSleep = std::chrono::seconds{1};

std::uint64_t freshSeed() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>{}(device);
}

std::unique_ptr<DurableStore> openStore(const std::filesystem::path& data, const std::optional<Secret>& url,
                                        Executor executor) {
  return (url ? openPostgresStore(*url, std::move(executor)) : openSqliteStore(data, std::move(executor))).value();
}

class AsioHost final : public EngineHost {
 public:
  AsioHost(boost::asio::io_context& context, const std::filesystem::path& data, const std::optional<Secret>& url)
      : context_{context},
        work_{context.get_executor()},
        timer_{context},
        store_{openStore(data, url, [this](std::function<void()> task) { post(std::move(task)); })},
        engine_{*store_,
                {.seed = freshSeed(), .clock = systemTime, .schedule = [this] { schedule(); }, .observer = &monitor_}} {
  }

  Engine& engine() override { return engine_; }
  DurableStore& store() override { return *store_; }
  Monitor& monitor() override { return monitor_; }

  void drain(std::function<void()> done) override {
    drained_ = std::move(done);
    engine_.drain();
    schedule();
  }

 private:
  /// Also called from the store's threads.
  void post(auto task) {
    boost::asio::post(context_, [this, alive = std::weak_ptr{alive_}, task = std::move(task)] {
      if (alive.expired()) return;
      task();
      afterTurn();
    });
  }

  void schedule() {
    if (std::exchange(scheduled_, true)) return;
    post([this] {
      scheduled_ = false;
      engine_.run();
    });
  }

  void afterTurn() {
    if (scheduled_) return;
    if (drained_ && engine_.isIdle()) boost::asio::post(context_, std::exchange(drained_, nullptr));
    // Setting a timer is a system call, and waking early is harmless, so it is only ever moved forward.
    if (const Instant wanted = engine_.wakeAt(); wanted < armedFor_) arm(wanted);
  }

  void arm(Instant wanted) {
    const Instant now = systemTime();
    armedFor_ = std::clamp(wanted, now, now + longestSleep);
    timer_.expires_after(armedFor_ - now);
    timer_.async_wait([this, alive = std::weak_ptr{alive_}](boost::system::error_code cancelled) {
      if (cancelled || alive.expired()) return;
      armedFor_ = never;
      schedule();
    });
  }

  boost::asio::io_context& context_;
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> work_;
  const std::shared_ptr<const bool> alive_ = std::make_shared<bool>();  // for handlers that outlive the host
  boost::asio::steady_timer timer_;
  Instant armedFor_ = never;
  bool scheduled_ = false;
  std::function<void()> drained_;
  Monitor monitor_;
  std::unique_ptr<DurableStore> store_;
  Engine engine_;
};

}  // namespace

Instant systemTime() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

Result<std::unique_ptr<EngineHost>> EngineHost::open(boost::asio::io_context& context,
                                                     const std::filesystem::path& data,
                                                     const std::optional<Secret>& store) {
  try {
    return std::unique_ptr<EngineHost>{std::make_unique<AsioHost>(context, data, store)};
  } catch (const Refused& refusal) {
    return refusal.problem;
  }
}

}  // namespace skald
