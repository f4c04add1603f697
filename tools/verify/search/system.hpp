#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "runtime/engine/catalog.hpp"
#include "tools/verify/search/assumptions.hpp"
#include "tools/verify/search/values.hpp"

namespace skald::verify {

/// What the search needs to know of one message of a program.
struct MessageFacts {
  bool betweenSagas = false;  ///< A saga of the cast takes it.
  bool tallied = false;
  bool obscured = false;  ///< A field of it decides something through a computation.
  bool fromOutside = false;
  std::vector<bool> fieldMatters;
  std::optional<Domain> domain;  ///< Of an answer, and of what comes from outside.
};

/// A slot whose changes are bounded, as it could take new values for ever.
struct Counter {
  SlotId slot;
  std::string name;
  Value initial;
  std::uint32_t most = 0;
};

/// A message that the outside world can send to a saga of its own accord.
struct Entrance {
  MessageId message;
  bool starts = false;
  bool handled = false;  ///< By a state.
  bool assumed = false;
  std::optional<SlotId> slot;                      ///< What it is correlated by, if not the key.
  std::optional<std::vector<std::uint32_t>> path;  ///< To the field that holds that value, unless it is computed.
};

struct Facts {
  const Program* program = nullptr;
  const model::Saga* source = nullptr;
  Assumptions assumptions;
  std::vector<MessageFacts> messages;
  std::vector<bool> slotMatters;
  std::vector<bool> slotIsDate;  ///< It only serves calendar functions that set timers.
  std::vector<Counter> counters;
  std::vector<Entrance> entrances;
  /// The `every` timers that change nothing but tell the outside world.
  std::set<std::pair<StateId, std::uint32_t>> idleTimers;
  std::set<std::pair<StateId, std::uint32_t>> calendarTimers;

  [[nodiscard]] const MessageFacts& of(MessageId message) const { return messages[message.index]; }
  [[nodiscard]] bool isIdle(const ArmedTimer& timer) const { return idleTimers.contains({timer.state, timer.timer}); }
};

/// All that stays the same during a search.
class System {
 public:
  /// Throws `Refused` if the sagas cannot run together.
  System(const compiler::Compilation& compilation, const Cast& cast, const Bounds& bounds);
  System(const System&) = delete;
  System& operator=(const System&) = delete;

  [[nodiscard]] const Bounds& bounds() const { return bounds_; }
  [[nodiscard]] const Usage& usage() const { return usage_; }
  [[nodiscard]] const Catalog& catalog() const { return *catalog_; }
  [[nodiscard]] const std::deque<Facts>& facts() const { return facts_; }
  [[nodiscard]] const Facts& factsOf(const Program& program) const;
  [[nodiscard]] const Domain& actors() const { return actors_; }

  /// The version whose instances may be migrated to the highest, or null.
  [[nodiscard]] const Program* migratesFrom() const { return migratesFrom_; }
  [[nodiscard]] bool hearsFaults() const { return hearsFaults_; }
  /// Whether it can make a difference how long after one timer, and how shortly before the next, a message comes.
  [[nodiscard]] bool timingMatters() const { return timingMatters_; }
  /// If a condition reads the clock: a time after which no duration that it is compared with is still running.
  [[nodiscard]] std::optional<Duration> longestPause() const { return longestPause_; }
  /// How often one place may call before it is taken for an endless loop.
  [[nodiscard]] std::uint32_t mostRounds() const { return mostRounds_; }
  /// Whether anything depends on what becomes of the call.
  [[nodiscard]] bool follows(const Facts& facts, const CallRecord& call) const;

 private:
  void describeMessages(Facts& facts) const;
  void describeSlots(Facts& facts);
  void findEntrances(Facts& facts, const compiler::Plan& plan, const Names& internal) const;
  void describeTimers(Facts& facts);
  [[nodiscard]] bool isIdle(const model::Saga& saga, const model::Block& block) const;
  void measureClock();

  const model::Model& model_;
  Bounds bounds_;
  Usage usage_;
  Domain actors_;
  std::shared_ptr<const Catalog> catalog_;
  std::deque<Facts> facts_;
  const Program* migratesFrom_ = nullptr;
  bool hearsFaults_ = false;
  bool timingMatters_ = false;
  std::optional<Duration> longestPause_;
  std::uint32_t mostRounds_ = 0;
};

}  // namespace skald::verify
