#pragma once

#include <boost/container/small_vector.hpp>

#include <ranges>
#include <utility>
#include <variant>

#include "runtime/core/instance.hpp"

namespace skald::stepping {

/// The only way for a step to change its instance's calls. Nearly every step changes one, so a savepoint notes what
/// each was: sharing the map would copy its neighbours too.
class CallEdits {
 public:
  explicit CallEdits(Instance& instance) : instance_{instance} {}

  /// Null if there is no such call.
  CallRecord* edit(Number number) {
    CallRecord* call = instance_.calls.edit(number);
    if (call != nullptr && needsNote(number)) notes_.emplace_back(number, *call);
    return call;
  }
  /// For a change of `taken` and `open` alone, in a call that exists.
  CallRecord& editStanding(Number number) {
    CallRecord& call = *instance_.calls.edit(number);
    if (needsNote(number)) notes_.emplace_back(number, Standing{call.taken, call.open});
    return call;
  }
  /// `number` must have been taken in this step.
  void add(Number number, CallRecord&& call) { instance_.calls.set(number, std::move(call)); }
  void drop(Number number) {
    if (CallRecord* call = needsNote(number) ? instance_.calls.edit(number) : nullptr) {
      notes_.emplace_back(number, std::move(*call));
    }
    instance_.calls.erase(number);
  }

  void beginNoting() { firstNew_ = instance_.nextNumber; }
  void undo() {
    auto& calls = instance_.calls;
    for (auto& [number, earlier] : std::views::reverse(notes_)) {
      if (const auto* standing = std::get_if<Standing>(&earlier)) {
        CallRecord& call = *calls.edit(number);
        call.taken = standing->taken;
        call.open = standing->open;
      } else {
        calls.set(number, std::get<CallRecord>(std::move(earlier)));
      }
    }
    while (!calls.empty() && calls.last().key >= firstNew_) calls.erase(Number{calls.last().key});
  }
  void endNoting() {
    firstNew_ = 0;
    notes_.clear();
  }

 private:
  /// Settling is by far the commonest change, and needs no more than this to be undone.
  struct Standing {
    Taken taken;
    bool open;
  };
  using Note = std::pair<Number, std::variant<Standing, CallRecord>>;

  [[nodiscard]] bool needsNote(Number number) const {
    return number < firstNew_ &&
           (notes_.empty() || notes_.back().first != number || std::holds_alternative<Standing>(notes_.back().second));
  }

  Instance& instance_;
  Number firstNew_ = 0;  // 0 outside a savepoint
  boost::container::small_vector<Note, 2> notes_;
};

}  // namespace skald::stepping
