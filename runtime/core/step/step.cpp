#include "runtime/core/step.hpp"

#include "runtime/core/step/answers.hpp"
#include "runtime/core/step/arrivals.hpp"
#include "runtime/core/step/migration.hpp"
#include "runtime/core/step/repairs.hpp"
#include "runtime/core/step/timers.hpp"

namespace skald {

Decision step(const Versions& versions, Instance& instance, const Input& input, const Surroundings& surroundings) {
  Decision decision;
  stepping::Turn turn{versions, instance, surroundings, decision};
  const std::uint64_t revision = instance.revision;
  std::visit(
      [&]<class Kind>(const Kind& given) {
        if constexpr (std::is_same_v<Kind, Wake>) {
          fireDue(turn);
        } else {
          receive(turn, given);
          if (instance.revision == revision) return;
          migrateIfOwed(turn);
          offerDeferred(turn);
        }
      },
      input);
  return decision;
}

}  // namespace skald
