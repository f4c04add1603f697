#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <vector>

#include "runtime/core/mix.hpp"
#include "runtime/engine/gate.hpp"
#include "runtime/engine/records.hpp"

namespace skald {

/// A command that a worker has.
struct Lease {
  MessagePointer command;
  Gate* gate = nullptr;  // of its service
  Instant endsAt;
  bool withdrawn = false;        // its call no longer waits for this delivery, so running out is no failure
  bool unreachable = false;      // the service gave no response to it
  std::vector<OutboxKey> undos;  // held back until the worker has answered or the lease has run out
};

/// Unless a shared store records them, leases end with the engine, and every command in the outbox is offered again.
class Leases {
 public:
  void grant(Sender call, MessagePointer command, Gate& gate, Instant endsAt) {
    Lease& lease = leases_[call];
    if (lease.command) end(lease);
    gate.leaseBegan(command->weight());
    lease = {.command = std::move(command), .gate = &gate, .endsAt = endsAt, .undos = std::move(lease.undos)};
    wakeAt_ = std::min(wakeAt_, endsAt);
  }

  [[nodiscard]] Lease* find(Sender call) {
    const auto found = leases_.find(call);
    return found == leases_.end() ? nullptr : &found->second;
  }

  Lease take(Sender call) {
    const auto found = leases_.find(call);
    Lease lease = std::move(found->second);
    leases_.erase(found);
    end(lease);
    return lease;
  }

  /// Nearly all leases end by an answer, so they are not kept in order, but swept now and then.
  std::vector<Lease> takeExpired(Instant now) {
    constexpr Duration leastBetweenSweeps = std::chrono::milliseconds{20};
    std::vector<Lease> expired;
    if (now < wakeAt_) return expired;
    wakeAt_ = never;
    erase_if(leases_, [&](auto& entry) {
      if (entry.second.endsAt > now) {
        wakeAt_ = std::min(wakeAt_, std::max(entry.second.endsAt, now + leastBetweenSweeps));
        return false;
      }
      end(entry.second);
      expired.push_back(entry.second);
      return true;
    });
    return expired;
  }

  [[nodiscard]] Instant wakeAt() const { return wakeAt_; }
  [[nodiscard]] const auto& all() const { return leases_; }

 private:
  struct Hash {
    std::size_t operator()(Sender sender) const { return mix(sender.serial << 20U, sender.number); }
  };

  static void end(const Lease& lease) { lease.gate->leaseEnded(lease.command->weight()); }

  boost::unordered_flat_map<Sender, Lease, Hash> leases_;
  Instant wakeAt_ = never;
};

}  // namespace skald
