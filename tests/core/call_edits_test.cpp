#include "runtime/core/step/call_edits.hpp"

#include <doctest/doctest.h>

#include <map>
#include <tuple>

#include "tests/support/seeds.hpp"

namespace skald::testing {
namespace {

using Standings = std::map<Number, std::tuple<std::uint32_t, Taken, bool>>;

Standings standingsOf(const Instance& instance) {
  Standings standings;
  for (const auto& [number, call] : instance.calls) standings[number] = {call.attempt, call.taken, call.open};
  return standings;
}

void editAtRandom(std::mt19937_64& random, Instance& instance, stepping::CallEdits& edits) {
  auto number = static_cast<Number>(random() % instance.nextNumber);
  for (int left = 12; left > 0; --left) {
    if (random() % 2 == 0) number = static_cast<Number>(random() % instance.nextNumber);
    const std::uint64_t choice = random() % 8;
    if (choice < 2) {
      edits.add(instance.nextNumber++, {});
    } else if (choice < 3) {
      edits.drop(number);
    } else if (choice < 6) {
      if (!instance.calls.contains(number)) continue;
      CallRecord& call = edits.editStanding(number);
      call.taken = static_cast<Taken>(random() % 4);
      call.open = !call.open;
    } else if (CallRecord* call = edits.edit(number)) {
      ++call->attempt;
    }
  }
}

}  // namespace

TEST_CASE("undoing gives the calls as they were") {
  forSeeds(200, [](std::mt19937_64& random) {
    Instance instance;
    stepping::CallEdits edits{instance};
    for (int round = 0; round < 10; ++round) {
      editAtRandom(random, instance, edits);
      const Standings before = standingsOf(instance);
      edits.beginNoting();
      editAtRandom(random, instance, edits);
      if (random() % 2 == 0) {
        edits.undo();
        REQUIRE(standingsOf(instance) == before);
      }
      edits.endNoting();
    }
  });
}

}  // namespace skald::testing
