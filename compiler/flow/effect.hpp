#pragma once

#include <array>
#include <map>
#include <set>
#include <vector>

#include "compiler/flow/shape.hpp"

namespace skald::compiler::flow {

/// The calls of one command by the states at one depth. Only one such state is active at a time, so a track tells
/// whose calls they are, and calls on two branches of an `if` do not count as two.
struct Track {
  MessageId command;
  std::uint32_t depth = 0;

  auto operator<=>(const Track&) const = default;
};
using TrackId = Id<Track>;

/// What may be true of a track. Each mark says "on some path", so paths merge by union.
using Marks = std::uint32_t;
namespace mark {
inline constexpr Marks open = 1U << 0U;          ///< A call awaits its answer.
inline constexpr Marks moreOpen = 1U << 1U;      ///< So does another, which one answer leaves open.
inline constexpr Marks armed = 1U << 2U;         ///< An open call has an undo.
inline constexpr Marks moreArmed = 1U << 3U;     ///< So has another.
inline constexpr Marks faulted = 1U << 4U;       ///< A call with an undo faulted, and its state is still active.
inline constexpr Marks moreFaulted = 1U << 5U;   ///< So did another.
inline constexpr Marks abandoned = 1U << 6U;     ///< A call with an undo was left unanswered.
inline constexpr Marks won = 1U << 7U;           ///< The latest call of an active state succeeded and has an undo.
inline constexpr Marks kept = 1U << 8U;          ///< So did an earlier call.
inline constexpr Marks bare = 1U << 9U;          ///< An active state made a call with no undo.
inline constexpr Marks bareEarlier = 1U << 10U;  ///< So did a state that has been left.
inline constexpr Marks owed = 1U << 11U;         ///< The saga took this command and has not replied.
inline constexpr std::size_t count = 12;

inline constexpr Marks awaited = open | moreOpen | armed | moreArmed;
inline constexpr Marks pending = armed | moreArmed | faulted | moreFaulted | abandoned;
inline constexpr Marks undoable = pending | won | kept;
}  // namespace mark

/// How the marks of one track change. Each mark acts on its own, so rules compose and merge without loss.
class Rule {
 public:
  Rule();

  [[nodiscard]] static Rule clearing(Marks marks);
  /// Each of the marks `from` becomes `to`.
  Rule& turn(Marks from, Marks to);
  Rule& set(Marks marks);

  [[nodiscard]] Marks made() const { return made_; }
  /// Without `made`.
  [[nodiscard]] Marks imageOf(Marks marks) const;
  [[nodiscard]] Marks apply(Marks marks) const { return made_ | imageOf(marks); }
  [[nodiscard]] Rule then(const Rule& next) const;
  [[nodiscard]] Rule either(const Rule& other) const;
  bool operator==(const Rule&) const = default;

 private:
  std::array<Marks, mark::count> images_{};
  Marks made_ = 0;
};

/// What a stretch of code does to calls and data, whatever came before it.
struct Effect {
  std::map<TrackId, Rule> tracks;
  Rule others;  ///< For the tracks not listed; it makes no marks.
  std::set<SlotId> assigned;
  /// `others` spares the tracks before this one. An effect that sets it is never composed.
  TrackId firstOther;

  [[nodiscard]] const Rule& ruleFor(TrackId track) const;
  [[nodiscard]] bool changesNothing() const { return tracks.empty() && assigned.empty() && others == Rule{}; }
  void append(const Effect& next);
  void merge(const Effect& alternative);
};

/// What may hold at one point of a saga: the marks of each track, and the data fields not yet assigned.
class Facts {
 public:
  Facts() = default;
  Facts(std::size_t tracks, std::size_t slots);

  [[nodiscard]] bool isReached() const { return !words_.empty(); }
  [[nodiscard]] std::size_t bytes() const { return words_.size() * sizeof(Word); }
  [[nodiscard]] Marks marksOf(TrackId track) const;
  [[nodiscard]] std::vector<TrackId> tracksWith(Marks marks, std::size_t most) const;
  [[nodiscard]] bool mayBeUnassigned(SlotId slot) const;
  void setUnassigned(SlotId slot, bool value);

  void apply(const Effect& effect);
  /// Whether that added anything.
  bool merge(const Facts& other);
  void subtract(const Facts& other);

 private:
  using Word = std::uint64_t;
  static constexpr std::size_t wordBits = 64;

  [[nodiscard]] bool bit(std::size_t plane, std::size_t index) const;
  void setBit(std::size_t plane, std::size_t index, bool value);
  void applyToAll(const Rule& rule, std::size_t first);

  std::size_t planeWords_ = 0;
  std::vector<Word> words_;  ///< A plane of track bits for each mark, then the slots.
};

}  // namespace skald::compiler::flow
