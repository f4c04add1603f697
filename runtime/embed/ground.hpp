#pragma once

#include <skald/detail/runtime.hpp>

#include "runtime/engine/engine.hpp"

namespace skald::embed {

using detail::Task;

/// What an embedded engine stands on: real threads, time and storage, or one thread and a virtual clock.
/// Members are for the engine's thread unless they say otherwise.
class Ground {
 public:
  virtual ~Ground() = default;

  /// Starts the engine, from outside its thread. `watch` is given each unit that it stores.
  virtual Result<> open(std::vector<ProgramPointer> programs, std::function<void(const Unit&)> watch) = 0;
  /// From outside its thread: finishes what the engine has taken, and drops every task and callback that is left.
  virtual void close() = 0;

  [[nodiscard]] virtual Engine& engine() = 0;
  [[nodiscard]] virtual Store& store() = 0;
  virtual void after(Duration delay, Task task) = 0;
  /// Where the store may be shared, the listener is told when another engine may have published events.
  virtual void watchFeed(const Task& /*listener*/) {}
  virtual void warn(std::string_view line) = 0;

  // From any thread:
  /// Runs the task on the engine's thread, in order, or drops it if the ground is not open.
  virtual void post(Task task) = 0;
  /// Runs the task where it may block.
  virtual void work(Task task) = 0;
  virtual void block(const std::function<void(Task)>& begin) = 0;
  [[nodiscard]] virtual bool isEngineThread() const = 0;
  /// Since some fixed moment. It never goes back.
  [[nodiscard]] virtual Duration elapsed() const = 0;
  [[nodiscard]] virtual boost::asio::io_context& coroutineContext() = 0;

  /// The ground whose handler or callback this thread is running, if any.
  static inline thread_local const Ground* serving = nullptr;
};

using GroundPointer = std::shared_ptr<Ground>;

/// Stands for no limit, and can be added to any time.
inline constexpr Duration longestWait = std::chrono::days{36'500};

}  // namespace skald::embed
