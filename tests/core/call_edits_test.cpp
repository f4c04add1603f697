#include "runtime/core/step/call_edits.hpp"

#include <doctest/doctest.h>

#include <map>

#include "tests/support/seeds.hpp"

namespace skald::testing {
namespace {

using Attempts = std::map<Number, std::uint32_t>;

Attempts attemptsOf(const Instance& instance) {
  Attempts attempts;
  for (const auto& [number, call] : instance.calls) attempts[number] = call.attempt;
  return attempts;
}

void editAtRandom(std::mt19937_64& random, Instance& instance, stepping::CallEdits& edits, int depth) {
  for (int left = 12; left > 0; --left) {
    const auto number = static_cast<Number>(random() % instance.nextNumber);
    const std::uint64_t choice = random() % (depth < 3 ? 8 : 7);
    if (choice < 2) {
      edits.add(instance.nextNumber++, {});
    } else if (choice < 3) {
      edits.drop(number);
    } else if (choice < 7) {
      if (CallRecord* call = edits.edit(number)) ++call->attempt;
    } else {
      const Attempts before = attemptsOf(instance);
      const auto outer = edits.beginNoting();
      editAtRandom(random, instance, edits, depth + 1);
      if (random() % 2 == 0) {
        edits.undo();
        REQUIRE(attemptsOf(instance) == before);
      }
      edits.endNoting(outer);
    }
  }
}

}  // namespace

TEST_CASE("undoing gives the calls as they were, at any depth of savepoints") {
  forSeeds(200, [](std::mt19937_64& random) {
    Instance instance;
    stepping::CallEdits edits{instance};
    editAtRandom(random, instance, edits, 0);
  });
}

}  // namespace skald::testing
