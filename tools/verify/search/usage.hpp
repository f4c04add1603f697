#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/model/saga.hpp"

namespace skald::verify {

/// What the sagas do with a set of places whose values are copied into or compared with one another.
struct Kinship {
  enum Role : std::uint16_t {
    Compared = 1U << 0U,
    Ordered = 1U << 1U,
    Arithmetic = 1U << 2U,
    Delicate = 1U << 3U,  ///< A divisor or an index, where zero is worth a try.
    Measured = 1U << 4U,  ///< A string whose size or emptiness is read.
    Parsed = 1U << 5U,    ///< A string that is read as a number.
    Zone = 1U << 6U,
    TimeOfDay = 1U << 7U,
    Key = 1U << 8U,
    Unique = 1U << 9U,
    Correlated = 1U << 10U,
  };

  unsigned roles = 0;
  std::vector<Value> constants;
  std::vector<Value> testData;
  std::vector<std::string> slots;  ///< As `Usage::slotName` gives them.

  [[nodiscard]] bool has(unsigned anyOf) const { return (roles & anyOf) != 0; }
};

/// Where values flow and what they decide. A place is an expression, a local, a slot, or one field of all records of a
/// type; a collection and its elements are one place.
class Usage {
 public:
  using Place = std::uint32_t;

  static constexpr std::string_view clock = "now";
  static constexpr std::string_view calendar = "calendar";
  static constexpr std::string_view actor = "meta.actor";
  [[nodiscard]] static std::string fieldName(std::string_view record, std::string_view field);
  [[nodiscard]] static std::string slotName(std::string_view saga, std::string_view slot);

  // Building.
  Place fresh();
  Place named(std::string_view name);
  /// `to` is computed from `from`.
  void feed(Place from, Place to) { rows_[to].sources.push_back(from); }
  void join(Place one, Place other);
  /// It decides a branch, a timer, a correlation or whether a step fails.
  void decide(Place place) { rows_[place].matters = rows_[place].exact = true; }
  void setTimer(Place place) { timers_.push_back(place); }
  /// `to` is a date that a calendar function counts from `from`.
  void feedDate(Place from, Place to) { rows_[to].dates.push_back(from); }
  /// It goes through a computation that the choice of values cannot see through.
  void obscure(Place place) { rows_[place].obscured = true; }
  void accumulate(Place slot) { rows_[slot].accumulates = true; }
  Kinship& kinship(Place place) { return rows_[rootOf(place)].kinship; }
  [[nodiscard]] bool dependsOn(Place place, Place source) const;
  void finish();

  // Asking, by name. An unknown name is a place that nothing uses.
  [[nodiscard]] bool matters(std::string_view name) const { return row(name).matters; }
  /// Whether it matters otherwise than as the date from which a calendar function sets a timer.
  [[nodiscard]] bool mattersExactly(std::string_view name) const { return row(name).exact; }
  [[nodiscard]] bool isObscured(std::string_view name) const { return row(name).obscured; }
  [[nodiscard]] bool accumulates(std::string_view name) const { return row(name).accumulates; }
  [[nodiscard]] const Kinship& kinshipOf(std::string_view name) const;

  std::set<std::string, std::less<>> tallied;  ///< Wire names of the commands that `succeeded` or `undone` asks about.
  std::set<const compiler::model::Item*> calendarTimers;  ///< Those whose time comes from a calendar function.
  std::vector<Value> uuids;                               ///< Those that are written out.
  bool makesIds = false;

 private:
  struct Row {
    Place parent = 0;
    std::vector<Place> sources;
    std::vector<Place> dates;
    bool matters = false;
    bool exact = false;
    bool obscured = false;
    bool accumulates = false;
    Kinship kinship;  // of a root
  };

  [[nodiscard]] Place rootOf(Place place) const;
  [[nodiscard]] const Row& row(std::string_view name) const;
  void spread(bool Row::* flag, bool acrossDates = true);

  std::vector<Row> rows_{Row{}};  // the first is the unused place
  std::vector<Place> timers_;
  std::map<std::string, Place, std::less<>> names_;
};

}  // namespace skald::verify
