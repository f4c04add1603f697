#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "runtime/embed/ground.hpp"

namespace skald::embed {

/// Takes tasks off the engine's thread. While they are quick, one thread runs them back to back, which spares a wake-up
/// for each. When they are slow, or one blocks, more threads join, up to `width`.
class Lane : public std::enable_shared_from_this<Lane> {
 public:
  Lane(GroundPointer ground, std::size_t width) : ground_{std::move(ground)}, width_{width} {}

  /// On the engine's thread. Tasks must not throw.
  void push(std::span<Task> tasks);
  void push(Task task) { push(std::span{&task, 1}); }
  /// Whether each of the latest few tasks was quick.
  [[nodiscard]] bool isQuick() const;
  /// Drops the tasks that have not begun, and all that come later.
  void close();
  void awaitRunning();

 private:
  void addRunnerIfNeeded(std::unique_lock<std::mutex>& lock);
  void watchForBlockage();
  void run();

  GroundPointer ground_;
  std::size_t width_;
  bool watching_ = false;  // the engine's thread alone uses it

  mutable std::mutex mutex_;
  std::condition_variable finished_;
  std::deque<Task> tasks_;
  std::size_t runners_ = 0;
  std::size_t running_ = 0;  // the runners that are inside a task
  Duration lastBegun_{};
  int quickness_ = 0;
  bool closed_ = false;
};

}  // namespace skald::embed
