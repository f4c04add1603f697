#include "runtime/embed/lane.hpp"

#include <algorithm>

namespace skald::embed {
namespace {

constexpr Duration quickTask = std::chrono::microseconds{50};
constexpr Duration blockedAfter = std::chrono::milliseconds{2};
// One slow task, which may only have been preempted, costs half of it.
constexpr int fullQuickness = 8;
// A runner then yields, in case it shares its thread with the caller's own work.
constexpr std::size_t tasksInOneTurn = 1024;

}  // namespace

void Lane::push(std::span<Task> tasks) {
  std::unique_lock lock{mutex_};
  if (closed_) return;
  std::ranges::move(tasks, std::back_inserter(tasks_));
  addRunnerIfNeeded(lock);
  watchForBlockage();
}

bool Lane::isQuick() const {
  const std::scoped_lock lock{mutex_};
  return quickness_ >= fullQuickness / 2;
}

void Lane::close() {
  const std::scoped_lock lock{mutex_};
  closed_ = true;
  tasks_.clear();
}

void Lane::awaitRunning() {
  std::unique_lock lock{mutex_};
  finished_.wait(lock, [this] { return running_ == 0; });
}

/// Releases the lock.
void Lane::addRunnerIfNeeded(std::unique_lock<std::mutex>& lock) {
  const bool needed = !tasks_.empty() && runners_ == running_ && runners_ < width_ &&
                      (runners_ == 0 || quickness_ == 0 || ground_->elapsed() - lastBegun_ >= blockedAfter);
  runners_ += needed ? 1 : 0;
  lock.unlock();
  if (needed) ground_->work([self = shared_from_this()] { self->run(); });
}

void Lane::watchForBlockage() {
  if (width_ == 1 || std::exchange(watching_, true)) return;
  ground_->after(blockedAfter, [this, self = shared_from_this()] {
    watching_ = false;
    std::unique_lock lock{mutex_};
    if (tasks_.empty()) return;
    addRunnerIfNeeded(lock);
    watchForBlockage();
  });
}

void Lane::run() {
  std::unique_lock lock{mutex_};
  for (std::size_t count = 0; !tasks_.empty(); ++count) {
    if (count == tasksInOneTurn) {
      lock.unlock();
      return ground_->work([self = shared_from_this()] { self->run(); });
    }
    Task task = std::move(tasks_.front());
    tasks_.pop_front();
    ++running_;
    const Duration begun = lastBegun_ = ground_->elapsed();
    addRunnerIfNeeded(lock);

    const Ground* outer = std::exchange(Ground::serving, ground_.get());
    [&]() noexcept { std::exchange(task, nullptr)(); }();
    Ground::serving = outer;
    const bool wasQuick = ground_->elapsed() - begun < quickTask;

    lock.lock();
    quickness_ = std::clamp(quickness_ + (wasQuick ? 1 : -fullQuickness / 2), 0, fullQuickness);
    if (--running_ == 0 && closed_) finished_.notify_all();
  }
  --runners_;
}

}  // namespace skald::embed
