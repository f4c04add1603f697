// A savepoint copies only what saga code can reach. This compares every stored byte around steps that fail.

#include <fmt/core.h>

#include "compiler/lower/lower.hpp"
#include "runtime/core/step.hpp"
#include "runtime/engine/instance_codec.hpp"
#include "tests/scenario/support.hpp"
#include "tests/support/seeds.hpp"

namespace skald::testing {
namespace {

constexpr const char* meddling = R"(
  event Begin { id: string }
  event Poke { id: string, what: int, fails: bool }
  event Left { id: string }
  event Right { id: string }
  service desk {
    command Ask { id: string } returns Told {}
  }
  service works {
    command Make { id: string, part: int }
    command Scrap { id: string }
  }
  saga Meddler {
    key id: string
    data { broken: bool = false, seen: list<int>, last: uuid? }
    start on Begin { goto Near }
    state Outer {
      on Ask { seen.add(0) }
      on all Left, Right { seen.add(1) }
      on Poke poke {
        if poke.what % 2 == 0 { seen.add(poke.what) }
        if poke.what % 3 == 0 { reply Told {} }
        if poke.what % 5 == 0 { last = newId() }
        if poke.what % 7 == 0 { commit }
        if poke.what % 4 == 1 {
          for part in [1, 2, 3] { call Make { id, part } undo Scrap { id } limit 2 }
        }
        if poke.fails { broken = true }
        if poke.what % 11 == 0 { goto Far }
        if poke.what % 11 == 1 { goto Near }
        if poke.what % 23 == 0 { compensate to Near }
      }
      state Near {
        deadline Soon in 1h
        after 2h { goto Far }
      }
      state Far {
        send Scrap { id }
        after 3h { compensate to Over }
      }
    }
    failure Over
    invariant "whole": !broken
  })";

std::string storedForm(const Instance& instance) {
  std::vector<Part> parts;
  std::string bytes = encodeInstance(instance, nullptr, parts);
  for (const Part& part : parts) bytes += part.key + part.body.value_or("");
  return fmt::format("{} {} {}", instance.revision, instance.alarms.size(), bytes);
}

TEST_CASE("a step that fails leaves nothing but its marker") {
  const Versions versions{{std::make_shared<const Program>(compiler::lower(compiled(meddling)).value().at(0))}};
  forSeeds(60, [&](std::mt19937_64& random) {
    Instance instance{.serial = 1, .key = Value::string("m")};
    const auto give = [&](Message message, Number call = 0) {
      const auto shared = std::make_shared<const Message>(std::move(message));
      return step(versions, instance, call != 0 ? Input{Answer{shared, call}} : Arrival{shared}, {}).outcome;
    };
    REQUIRE(give({.type = "Begin", .id = "begin", .data = R"({"id":"m"})"}) == Outcome::Applied);
    for (int round = 0; round < 60; ++round) {
      const std::string id = std::to_string(round);
      const bool fails = random() % 2 == 0;
      const std::string data = fmt::format(R"({{"id":"m","what":{},"fails":{}}})", random() % 1000, fails);
      give({.type = std::array{"Ask", "Left", "Right"}.at(random() % 3), .id = "aside" + id, .data = data});
      for (Number call = 1; call < instance.nextNumber && (instance.compensation || random() % 4 != 0); ++call) {
        give({.replyTo = "call"}, call);
      }
      const std::string before = storedForm(instance);
      REQUIRE(give({.type = "Poke", .id = id, .data = data}) == (fails ? Outcome::Rejected : Outcome::Applied));
      if (!fails) continue;
      instance.markers.erase(id);
      REQUIRE(storedForm(instance) == before);
    }
  });
}

}  // namespace
}  // namespace skald::testing
