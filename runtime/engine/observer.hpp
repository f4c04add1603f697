#pragma once

#include "runtime/core/decision.hpp"
#include "runtime/engine/span.hpp"
#include "runtime/engine/store.hpp"

namespace skald {

/// Is told what an engine has done, once it is on disk: for logs, metrics, feeds and tests.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void committed(const Unit& /*unit*/) {}
  /// Another engine may have published events.
  virtual void feedGrew() {}
  /// So many jobs must run again, as a commit was refused.
  virtual void retried(std::size_t /*jobs*/) {}
  virtual void breached(const Address& /*address*/, const effect::Breach& /*breach*/) {}
  virtual void breakerChanged(const std::string& /*service*/, bool /*isOpen*/) {}
  /// A delivery of a command has been answered, has failed or was abandoned.
  virtual void withdrawn(const effect::Withdraw& /*delivery*/, Instant /*now*/) {}
  virtual void runChanged(const effect::RunChange& /*change*/) {}
  /// The store took this long over a batch.
  virtual void synced(Duration /*took*/) {}
  [[nodiscard]] virtual bool wantsSpans() const { return false; }
  virtual void spanEnded(const Span& /*span*/) {}
  /// Only with `EngineOptions::trace`.
  virtual void reached(const effect::Reached& /*part*/) {}
  /// The store failed, or holds something unreadable. The engine tries again by itself.
  virtual void troubled(const Problem& /*problem*/) {}
};

}  // namespace skald
