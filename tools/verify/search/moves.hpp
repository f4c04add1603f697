#pragma once

#include <vector>

#include "tools/verify/search/system.hpp"
#include "tools/verify/search/world.hpp"

namespace skald::verify {

struct Choices {
  std::vector<Move> moves;  ///< The same for equal worlds, in the same order. None of them holds a message back.
  /// A value or a moment that the search does not try may lead further, so this is never taken for a dead end.
  bool incomplete = false;
};

[[nodiscard]] Choices choicesIn(const System& system, const World& world);

/// Whether the outside world or a child can still answer the call, to some effect.
[[nodiscard]] bool awaitsLateAnswer(const Instance& instance, Number number, const CallRecord& call);

}  // namespace skald::verify
