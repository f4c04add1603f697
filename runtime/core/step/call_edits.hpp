#pragma once

#include <boost/container/small_vector.hpp>

#include <utility>

#include "runtime/core/instance.hpp"

namespace skald::stepping {

/// The only way for a step to change its instance's calls. Nearly every step changes one, so a savepoint notes what
/// each was: sharing the map would copy its neighbours too.
class CallEdits {
 public:
  /// Where the innermost savepoint began.
  struct Mark {
    Number firstNew = 0;
    std::size_t notes = 0;
  };

  explicit CallEdits(Instance& instance) : instance_{instance} {}

  /// Null if there is no such call.
  CallRecord* edit(Number number) {
    CallRecord* call = instance_.calls.edit(number);
    const bool isNoted = number >= mark_.firstNew || (earlier_.size() > mark_.notes && earlier_.back().first == number);
    if (call != nullptr && !isNoted) earlier_.emplace_back(number, *call);
    return call;
  }
  /// `number` must have been taken in this step.
  void add(Number number, CallRecord&& call) { instance_.calls.set(number, std::move(call)); }
  void drop(Number number) {
    if (number < mark_.firstNew) edit(number);
    instance_.calls.erase(number);
  }

  /// Gives the mark around the new one, for `endNoting`.
  [[nodiscard]] Mark beginNoting() { return std::exchange(mark_, {instance_.nextNumber, earlier_.size()}); }
  void undo() {
    auto& calls = instance_.calls;
    for (; earlier_.size() > mark_.notes; earlier_.pop_back()) {
      calls.set(earlier_.back().first, std::move(earlier_.back().second));
    }
    while (!calls.empty() && calls.last().key >= mark_.firstNew) calls.erase(Number{calls.last().key});
  }
  void endNoting(Mark outer) {
    mark_ = outer;
    if (outer.firstNew == 0) earlier_.clear();
  }

 private:
  Instance& instance_;
  Mark mark_;
  boost::container::small_vector<std::pair<Number, CallRecord>, 2> earlier_;
};

}  // namespace skald::stepping
