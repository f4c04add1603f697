#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "runtime/core/result.hpp"

namespace skald {

/// Has a task run later on the engine's thread, in the order given. It is called from a store's own threads.
using Executor = std::function<void(std::function<void()>)>;

/// Takes the callback away, as what it holds may be destroyed only on the engine's thread.
template <class T>
void answerThrough(const Executor& executor, std::function<void(Result<T>)>& done, Result<T> result) {
  executor([done = std::exchange(done, nullptr), result = std::move(result)]() mutable { done(std::move(result)); });
}

/// Runs jobs one at a time. Destroying it finishes those that wait.
class JobThread {
 public:
  using Job = std::function<void()>;

  /// `Prompt` is for a thread that others wait for, and that sleeps and wakes several times in each job.
  enum class Pace : std::uint8_t { Usual, Prompt };

  explicit JobThread(Pace pace = Pace::Usual);
  ~JobThread();

  void add(Job job);

 private:
  void work(Pace pace);
  [[nodiscard]] bool takeTurn(std::vector<Job>& turn);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Job> waiting_;
  std::atomic<bool> hasWaiting_ = false;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace skald
