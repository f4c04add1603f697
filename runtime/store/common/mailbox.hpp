#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include "runtime/store/common/job_thread.hpp"

namespace skald {

/// Lets a thread that has no event loop wait for a store's callbacks. It must outlive the store.
class Mailbox {
 public:
  [[nodiscard]] Executor executor() {
    return [this](std::function<void()> task) {
      const std::scoped_lock lock{mutex_};
      tasks_.push_back(std::move(task));
      posted_.notify_one();
    };
  }

  /// Waits for one task, and runs it.
  void runNext() {
    std::unique_lock lock{mutex_};
    posted_.wait(lock, [&] { return !tasks_.empty(); });
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }

 private:
  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> tasks_;
};

/// Makes a request of a store, and calls `advance` until it is answered.
template <class T>
Result<T> awaitAnswer(auto& store, const auto& advance, auto request, auto... arguments) {
  std::optional<Result<T>> answer;
  (store.*request)(std::move(arguments)..., [&](Result<T> result) { answer = std::move(result); });
  while (!answer) advance();
  return std::move(*answer);
}

}  // namespace skald
