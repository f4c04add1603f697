#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace skald::sqlite {

/// Runs jobs one at a time. Destroying it finishes those that wait.
class JobThread {
 public:
  using Job = std::function<void()>;
  /// All urgent jobs that wait go before the next ordinary one, and no later ones do, so neither kind starves.
  enum class Priority : std::uint8_t { Ordinary, Urgent };

  JobThread();
  ~JobThread();

  void add(Priority priority, Job job);

 private:
  [[nodiscard]] bool takeTurn(std::vector<Job>& turn);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Job> urgent_;
  std::deque<Job> ordinary_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace skald::sqlite
