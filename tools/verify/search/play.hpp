#pragma once

#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "runtime/core/decision.hpp"
#include "tools/verify/search/system.hpp"
#include "tools/verify/search/world.hpp"

namespace skald::verify {

/// What a search notices along the way that is no flaw.
struct Sightings {
  using Part = std::tuple<const Program*, effect::Reached::Part, StateId, std::uint32_t>;
  /// The state is its name, and empty before the start.
  using Rejection = std::tuple<const Program*, std::string, std::string>;

  std::set<Part> reached;
  std::set<Rejection, std::less<>> rejections;                ///< With the wire name and the state.
  std::set<std::pair<const Program*, SiteId>> repeatedCalls;  ///< Of those with no undo.
  std::set<std::string> boundsMet;
  std::uint64_t steps = 0;

  void takeFrom(Sightings& other);
};

/// Gives the world's past in full, for telling its story.
class Chronicle {
 public:
  virtual ~Chronicle() = default;
  virtual void stepped(const Subject& subject, const Decision& decision) = 0;
  virtual void carried(const Message& message, bool held) = 0;
};

struct Played {
  World world;
  std::vector<Finding> findings;
  bool changed = false;
  bool pastBound = false;
  std::uint32_t carried = 0;  ///< Messages between sagas.
};

inline constexpr std::string_view endlessWithoutTime =
    "the sagas keep one another busy, or a timer keeps firing, without time passing";

/// Makes a move and all that follows from it before time passes, with `step` and the engine's own routing.
[[nodiscard]] Played play(const System& system, const World& world, const Move& move, Sightings& sightings,
                          Chronicle* chronicle = nullptr);

}  // namespace skald::verify
