#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "runtime/core/message.hpp"

namespace skald {

class Histogram {
 public:
  static constexpr std::size_t size = 14;
  using Bounds = std::array<std::int64_t, size>;  // microseconds

  /// From 0.25 ms to 10 s.
  static constexpr Bounds shortTimes{250,    500,     1'000,   2'500,   5'000,     10'000,    25'000,
                                     50'000, 100'000, 250'000, 500'000, 1'000'000, 2'500'000, 10'000'000};
  /// From 5 ms to a week.
  static constexpr Bounds longTimes{5'000,         25'000,         100'000,        250'000,        1'000'000,
                                    2'500'000,     10'000'000,     30'000'000,     120'000'000,    600'000'000,
                                    3'600'000'000, 21'600'000'000, 86'400'000'000, 604'800'000'000};

  explicit Histogram(const Bounds& bounds) : bounds_{&bounds} {}

  /// A time that is negative, since the clock was set, counts as zero.
  void observe(Duration time) {
    ++counts_.at(static_cast<std::size_t>(std::ranges::lower_bound(*bounds_, time.count()) - bounds_->begin()));
    seconds_ += std::chrono::duration<double>{std::max(time, Duration{})}.count();
  }

  [[nodiscard]] const Bounds& bounds() const { return *bounds_; }
  /// Of the times up to each bound and over the one before it, and last of those over all.
  [[nodiscard]] std::span<const std::uint64_t> counts() const { return counts_; }
  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  const Bounds* bounds_;
  std::array<std::uint64_t, size + 1> counts_{};
  double seconds_ = 0;
};

/// What has happened since the process started. Every name here comes from a definition or a route and never from a
/// request, so their number is bounded.
struct Counters {
  using ByOutcome = std::array<std::uint64_t, static_cast<std::size_t>(Outcome::Rejected) + 1>;

  template <class T>
  class ByName {
   public:
    T& operator[](std::string_view name) {
      const auto found = entries_.find(name);
      return (found != entries_.end() ? found : entries_.emplace(name, T{}).first)->second;
    }
    [[nodiscard]] auto begin() const { return entries_.begin(); }
    [[nodiscard]] auto end() const { return entries_.end(); }

   private:
    std::map<std::string, T, std::less<>> entries_;
  };

  struct OfSaga {
    ByOutcome steps{};
    std::uint64_t started = 0;
    std::uint64_t succeeded = 0;
    std::uint64_t failed = 0;
    Histogram lifetimes{Histogram::longTimes};
    ByName<std::uint64_t> breaches;  // by deadline
  };
  struct OfService {
    std::uint64_t attempts = 0;
    std::uint64_t retries = 0;
    bool breakerIsOpen = false;
    Histogram attemptTimes{Histogram::longTimes};
  };
  struct OfRoute {
    std::map<unsigned, std::uint64_t> statuses;
    Histogram times{Histogram::shortTimes};
  };
  struct OfBroker {
    bool isUp = false;  // both connections
    bool isBlocked = false;
    std::uint64_t disconnections = 0;
    std::uint64_t received = 0;
    std::uint64_t failed = 0;
    std::uint64_t skipped = 0;
    std::uint64_t confirmed = 0;
    std::uint64_t unconfirmed = 0;
  };

  std::optional<OfBroker> broker;  // if one is configured
  ByOutcome messages{};
  ByName<OfSaga> sagas;
  ByName<OfService> services;
  ByName<std::uint64_t> faults;  // by the command's wire name
  ByName<OfRoute> routes;
  std::uint64_t events = 0;
  std::uint64_t deadLetters = 0;
  std::uint64_t storeErrors = 0;
  std::uint64_t retriedJobs = 0;
  Histogram commitTimes{Histogram::shortTimes};
  std::uint64_t spansExported = 0;
  std::uint64_t spansDropped = 0;

  void count(Outcome outcome) { ++messages.at(static_cast<std::size_t>(outcome)); }
};

}  // namespace skald
