#pragma once

#include <cstddef>

#include "runtime/core/result.hpp"
#include "runtime/engine/stream.hpp"

namespace skald {

struct Workspace;

/// One piece of the engine's work. Jobs execute one after another in the order of their coming, against the cache, and
/// finish when the batch that holds their changes is stored.
class Job {
 public:
  Job() = default;
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  virtual ~Job() = default;

  /// Asks the cache for what the job will need, so that many jobs share a trip to the store. It changes nothing.
  /// True if it has no more to ask for; else it is called again after that trip.
  virtual bool prefetch(Workspace& workspace) = 0;
  /// False if it has to wait for a load or for room in the batch, after which it goes on from where it stopped.
  virtual bool execute(Workspace& workspace) = 0;
  virtual void finish(Workspace& workspace) = 0;

  /// What it read may be out of date, and what it did is lost: it will be executed from the start.
  virtual void restart() = 0;
  /// In place of `finish`, if the store is out of order.
  virtual void fail(Workspace& workspace, const Problem& problem) = 0;

  /// Shortly before `execute`; see `warming.hpp`.
  virtual void warm(const Workspace& /*workspace*/, std::size_t /*depth*/) const {}
  [[nodiscard]] virtual std::size_t weight() const { return 0; }
  /// Whether it has stopped at a point where its changes must not be stored without those still to come.
  [[nodiscard]] virtual bool holdsBatchOpen() const { return false; }
  /// Whether later jobs must wait until it has finished.
  [[nodiscard]] virtual bool isBarrier() const { return false; }
  /// Whether it has stopped with so much left to do that other streams should get a turn.
  [[nodiscard]] virtual bool givesWay() const { return false; }

  Stream stream = Stream::Main;
};

}  // namespace skald
