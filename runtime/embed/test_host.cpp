#include <skald/test_host.hpp>

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <iostream>

#include "runtime/embed/embedded_runtime.hpp"
#include "runtime/embed/queries.hpp"
#include "runtime/sim/simulation.hpp"

namespace skald {
namespace embed {

class VirtualGround final : public Ground {
 public:
  explicit VirtualGround(Instant start) : start_{start} {}

  Result<> open(std::vector<ProgramPointer> programs, std::function<void(const Unit&)> watch) override {
    auto simulation = Simulation::make(std::move(programs), {.start = start_, .watch = std::move(watch)});
    if (!simulation) return simulation.problem();
    simulation_ = std::move(*simulation);
    coroutines_.emplace();
    return {};
  }

  void close() override {
    std::unique_ptr<Simulation> simulation = std::move(simulation_);
    simulation.reset();
    timers_.clear();
    posted_.clear();
    while (!work_.empty()) runFirst(work_);
    coroutines_.reset();
  }

  Engine& engine() override { return simulation_->engine(); }
  Store& store() override { return simulation_->memory(); }
  void after(Duration delay, Task task) override { timers_.emplace(now() + delay, std::move(task)); }
  void warn(std::string_view line) override { std::clog << line << '\n'; }

  void post(Task task) override {
    if (simulation_) posted_.push_back(std::move(task));
  }
  void work(Task task) override { work_.push_back(std::move(task)); }

  void block(const std::function<void(Task)>& begin) override {
    const auto woken = std::make_shared<bool>();
    begin([woken] { *woken = true; });
    if (!simulation_) return;
    // A host that never comes to rest can still be stopped.
    while (endless_ && !posted_.empty()) runFirst(posted_);
    if (!endless_) settle();
    while (!*woken) moveOn(never);
  }

  [[nodiscard]] bool isEngineThread() const override { return simulation_ != nullptr; }
  [[nodiscard]] Duration elapsed() const override { return now() - start_; }
  boost::asio::io_context& coroutineContext() override { return *coroutines_; }

  [[nodiscard]] Instant now() const { return simulation_ ? simulation_->now() : start_; }

  void advance(Duration duration) {
    if (!simulation_) throw Refused{notRunning()};
    const Instant target = now() + std::clamp(duration, Duration{}, longestWait);
    settle();
    while (now() < target) moveOn(target);
  }

  [[nodiscard]] std::vector<Envelope> sent(std::string_view wireName) const {
    if (!simulation_) throw Refused{notRunning()};
    std::vector<Envelope> messages;
    for (const Happening& happening : simulation_->timeline()) {
      const auto* sent = std::get_if<Happening::Sent>(&happening.what);
      if (sent != nullptr && sent->message->type == wireName) messages.emplace_back(sent->message);
    }
    return messages;
  }

 private:
  static void runFirst(std::deque<Task>& tasks) {
    const Task task = std::move(tasks.front());
    tasks.pop_front();
    task();
  }

  void check(const Result<>& settled) {
    if (!settled) endless_ = settled.problem();
    if (endless_) throw Refused{*endless_};
  }

  /// To the next moment at which something happens, or to `limit`.
  void moveOn(Instant limit) {
    const Instant next = std::min({limit, engine().wakeAt(), timers_.empty() ? never : timers_.begin()->first});
    check(simulation_->advanceTo(std::max(next, now())));
    settle();
  }

  void settle() {
    constexpr std::size_t mostRounds = 200'000;
    for (std::size_t round = 0; runOneRound(); ++round) {
      if (round == mostRounds) check(Problem{"endless", "sagas and handlers keep each other busy as no time passes"});
    }
  }

  /// Whether more may be left to do.
  bool runOneRound() {
    while (!timers_.empty() && timers_.begin()->first <= now()) timers_.extract(timers_.begin()).mapped()();
    while (!posted_.empty()) runFirst(posted_);
    check(simulation_->settle());
    if (simulation_->memory().runPending()) return true;
    if (!work_.empty()) {
      runFirst(work_);
      return true;
    }
    coroutines_->restart();
    return coroutines_->poll() > 0 || !posted_.empty() || (!timers_.empty() && timers_.begin()->first <= now());
  }

  Instant start_;
  std::optional<Problem> endless_;
  std::unique_ptr<Simulation> simulation_;
  std::optional<boost::asio::io_context> coroutines_;
  std::deque<Task> posted_;
  std::deque<Task> work_;
  std::multimap<Instant, Task> timers_;
};

}  // namespace embed

TestHost::TestHost(const TestHostOptions& options)
    : TestHost{options, std::make_shared<embed::VirtualGround>(options.start)} {}

TestHost::TestHost(const TestHostOptions& options, const std::shared_ptr<embed::VirtualGround>& ground)
    : HostBase{embed::makeRuntime(ground, {options.remoteServices, SIZE_MAX})}, ground_{ground.get()} {}

Instant TestHost::now() const { return ground_->now(); }
void TestHost::advance(Duration duration) { ground_->advance(duration); }
std::vector<Envelope> TestHost::sent(std::string_view wireName) const { return ground_->sent(wireName); }

}  // namespace skald
