#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace skald::sqlite {

/// Runs jobs one at a time. Destroying it finishes those that wait.
class JobThread {
 public:
  using Job = std::function<void()>;

  JobThread();
  ~JobThread();

  void add(Job job);

 private:
  [[nodiscard]] bool takeTurn(std::vector<Job>& turn);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Job> waiting_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace skald::sqlite
