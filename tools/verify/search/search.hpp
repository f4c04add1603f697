#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tools/verify/search/play.hpp"

namespace skald::verify {

struct Progress {
  std::size_t states = 0;
  std::uint64_t steps = 0;
  std::uint32_t depth = 0;
};

/// What a search may spend. None of it changes the result, unless `states` runs out.
struct Means {
  std::size_t states = usualStates;
  unsigned threads = 1;
  /// Past this many, states that wait for their turn are played again from their links.
  std::size_t worldsKept = 40'000;
  std::function<void(const Progress&)> onProgress;
};

struct Counterexample {
  Finding finding;
  std::vector<Move> moves;
};

struct Exploration {
  std::optional<Counterexample> counterexample;
  bool exhausted = false;
  bool started = false;  ///< Whether any instance ever existed.
  Progress progress;
  Sightings sightings;
};

/// Breadth first, so a counterexample is a shortest one. Dead ends are looked for once nothing else is found.
[[nodiscard]] Exploration explore(const System& system, const World& start, const Means& means);

/// Why these instances can never finish, if that is so. `hosted` are the sagas that run.
[[nodiscard]] std::optional<std::string> findDeadEnd(const compiler::Compilation& compilation,
                                                     std::span<const Member> hosted, std::span<const Subject> subjects,
                                                     std::span<const MessagePointer> inTransit, Instant now);

}  // namespace skald::verify
