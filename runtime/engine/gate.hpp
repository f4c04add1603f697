#pragma once

#include <set>

#include "runtime/engine/records.hpp"
#include "runtime/engine/service_limits.hpp"

namespace skald {

/// Decides when a service may be given its next command, by its cap, its rate and its breaker.
class Gate {
 public:
  ServiceLimits limits;

  /// When the next command may go: `never` while the service is at its cap.
  [[nodiscard]] Instant opensAt() const;
  /// Notices a clock that has been set back, which must not lengthen any wait.
  void keepTime(Instant now);
  /// A command goes out.
  void pass(Instant now);
  void pauseUntil(Instant time) { pausedUntil_ = std::max(pausedUntil_, time); }

  void leaseBegan(std::size_t weight);
  void leaseEnded(std::size_t weight);

  void noteAnswer();
  void noteTransientFailure(Sender call, Instant now);
  /// The breaker is open, so only probes go out.
  [[nodiscard]] bool isBroken() const { return probeAt_.has_value(); }
  /// Probes take turns at the two ends of the queue, so that a run of commands that always fail, or that fail only
  /// the first time, does not pass for an outage.
  [[nodiscard]] bool probesNewest() const { return isBroken() && probes_ % 2 == 0; }

 private:
  std::size_t leases_ = 0;
  std::size_t leasedBytes_ = 0;
  Instant latest_;
  Instant paceAt_;
  Instant pausedUntil_;
  std::set<std::pair<std::uint64_t, Number>> failing_;  // one call that keeps failing says nothing about the service
  std::optional<Instant> probeAt_;
  Duration pause_{};
  std::uint64_t probes_ = 0;
};

}  // namespace skald
