#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "runtime/engine/observer.hpp"
#include "runtime/host/counters.hpp"
#include "runtime/host/log.hpp"

namespace skald {

/// Counts what an engine does, and logs what an operator should know.
class Monitor final : public Observer {
 public:
  [[nodiscard]] Counters& counters() { return counters_; }
  [[nodiscard]] Log& log() { return log_; }
  void warn(std::string_view line) { log_.write(LogLevel::Warning, line); }
  /// The listener is given each unit that has been stored.
  void watch(std::function<void(const Unit&)> listener) { listeners_.push_back(std::move(listener)); }
  /// The listener is told when this node or another may have published events.
  void watchFeed(std::function<void()> listener) { feedListeners_.push_back(std::move(listener)); }
  /// The engine makes spans only while there is a listener.
  void watchSpans(std::function<void(const Span&)> listener) { spanListener_ = std::move(listener); }

  void committed(const Unit& unit) override;
  void feedGrew() override;
  void retried(std::size_t jobs) override { counters_.retriedJobs += jobs; }
  void breached(const Address& address, const effect::Breach& breach) override;
  void breakerChanged(const std::string& service, bool isOpen) override;
  void withdrawn(const effect::Withdraw& delivery, Instant now) override;
  void runChanged(const effect::RunChange& change) override;
  void synced(Duration took) override { counters_.commitTimes.observe(took); }
  [[nodiscard]] bool wantsSpans() const override { return spanListener_ != nullptr; }
  void spanEnded(const Span& span) override;
  void troubled(const Problem& problem) override;

 private:
  void noteSteps(const InstanceWrite& write);
  void noteCommand(const std::string& service, const Message& command);
  void noteDeadLetter(const DeadLetter& letter, const Unit& unit);

  Log log_;
  Counters counters_;
  std::vector<std::function<void(const Unit&)>> listeners_;
  std::vector<std::function<void()>> feedListeners_;
  std::function<void(const Span&)> spanListener_;
};

}  // namespace skald
