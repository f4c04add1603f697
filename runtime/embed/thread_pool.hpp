#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace skald::embed {

/// Starts a thread whenever a task finds none free, so that a task that blocks holds up no other. Its callers bound
/// how many run at once.
class ThreadPool {
 public:
  ThreadPool() = default;
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool() { join(); }

  void run(std::function<void()> task);
  /// Waits for all tasks, also those that they add. Nothing else may add one meanwhile.
  void join();

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  std::vector<std::thread> threads_;
  std::size_t free_ = 0;
  bool joining_ = false;
};

}  // namespace skald::embed
