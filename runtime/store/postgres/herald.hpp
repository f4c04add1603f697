#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "runtime/engine/cluster/coordinator.hpp"
#include "runtime/store/postgres/connection.hpp"

namespace skald::postgres {

/// Carries hints between nodes by `NOTIFY`, on a thread and a session of its own: notifying takes a lock that would
/// make commits wait for one another.
class Herald {
 public:
  /// `heard` is called on that thread.
  Herald(const Secret& url, std::function<void(Hint)> heard);
  Herald(const Herald&) = delete;
  Herald& operator=(const Herald&) = delete;
  ~Herald();

  void tell(const Hint& hint);

 private:
  void serve();
  void exchangeHints();

  Connection connection_;
  std::function<void(Hint)> heard_;
  int bell_;  // an eventfd
  std::mutex mutex_;
  Hint pending_;
  std::atomic<bool> closing_ = false;
  std::thread thread_;
};

}  // namespace skald::postgres
