#pragma once

#include <boost/asio/steady_timer.hpp>
#include <deque>

#include "runtime/host/engine_host.hpp"

namespace skald::server {

/// Some times, as a histogram counts them.
struct TimeSpread {
  std::array<std::uint64_t, Histogram::size + 1> counts{};
  double seconds = 0;
  Histogram::Bounds bounds{};

  void add(const Histogram& histogram);
  void subtract(const TimeSpread& earlier);
  [[nodiscard]] std::uint64_t count() const;
  /// In seconds, and an estimate: the times of a bucket are taken to be spread evenly. There must be some.
  [[nodiscard]] double quantile(double share) const;
};

/// What a process has done in some time, over all sagas and services.
struct Activity {
  std::uint64_t started = 0;
  std::uint64_t succeeded = 0;
  std::uint64_t failed = 0;
  std::uint64_t steps = 0;
  std::uint64_t deadLetters = 0;
  TimeSpread runs;
  TimeSpread attempts;
  TimeSpread commits;
};

/// Keeps the last quarter of an hour in slices, so that a chart is full as soon as it is opened.
class RecentActivity {
 public:
  struct Slice {
    Instant end;
    Duration length{};
    Activity activity;
    std::uint64_t queueDepth = 0;  // at its end, as is the age
    Duration queueAge{};
  };

  RecentActivity(boost::asio::io_context& context, EngineHost& host);

  /// Oldest first.
  [[nodiscard]] const std::deque<Slice>& slices() const { return slices_; }

 private:
  void awaitSlice();
  void endSlice(const Totals& totals);

  EngineHost& host_;
  boost::asio::steady_timer timer_;
  std::chrono::steady_clock::time_point sliceBegan_ = std::chrono::steady_clock::now();
  Activity before_;  // from the start of the process to that of the slice
  std::deque<Slice> slices_;
};

}  // namespace skald::server
