#include <fmt/format.h>

#include <array>

#include "runtime/core/step/split_guard.hpp"
#include "tests/engine/harness.hpp"
#include "tests/support/seeds.hpp"

namespace skald::testing {
namespace {

std::string sequencerWith(std::string_view items) {
  return fmt::format(R"(
event Opened {{ id: string }}
event Numbered {{ id: string, number: int }}
event Moved {{ id: string, number: int }}
event Toggled {{ id: string }}
saga Sequencer {{
  key id: string
  data {{ next: int = 0, taken: list<int> }}
  action take(number: int) {{ taken.add(number)  next += 1 }}
  start on Opened {{ goto Taking }}
  on Moved e {{ next = e.number }}
  after 1d {{ goto Closed }}
  state Taking {{
    {}
    on Toggled {{ goto Resting }}
  }}
  state Resting {{
    on Numbered e if e.number == next + 5 {{ taken.add(e.number) }}
    defer Numbered
    on Toggled {{ goto Taking }}
  }}
  success Closed
}})",
                     items);
}

constexpr std::array sequencerItems{
    "defer Numbered e if e.number > next  on Numbered e { take(e.number) }",
    "defer Numbered e if next - 1 != e.number + 1  on Numbered e { take(e.number)  goto Resting }",
    "on Numbered e if e.number == next { take(e.number) }  ignore Numbered e if !(e.number >= next - 9)  defer "
    "Numbered",
    "defer Numbered e if e.number - next > 1  on Numbered e { take(e.number) }",
    "defer Numbered e if e.number > 30  defer Numbered e if e.number != next  on Numbered e { take(e.number) }",
};

}  // namespace

TEST_CASE("a guard is split only if it compares the message with the data") {
  const auto split = [](std::string_view items) {
    const ProgramPointer program = programsOf(sequencerWith(items)).at(0);
    const Item& item = std::ranges::find(program->states, "Taking", &State::name)->items.at(0);
    const std::array data{Value::integer(7), Value::collection(Kind::List)};
    return stepping::splitGuard(*program, *item.guard, Value::record({Value::string("a"), Value::integer(3)}), data);
  };
  const auto shifted = split(sequencerItems[1]);
  REQUIRE(shifted);
  CHECK(shifted->ofMessage.asInt() == 4);
  CHECK(shifted->ofData.asInt() == 6);
  CHECK(shifted->holds);
  CHECK_FALSE(split(sequencerItems[0]).value().holds);
  CHECK_FALSE(split(sequencerItems[3]));
}

// A restart forgets all that the states knew of the deferred messages.
TEST_CASE("passing over deferred messages changes nothing of what is taken when") {
  forSeeds(3, [](std::mt19937_64& random) {
    for (const char* items : sequencerItems) {
      const Harness steady{sequencerWith(items)};
      const Harness restarting{sequencerWith(items)};
      for (int round = 0; round < 120; ++round) {
        const std::uint64_t dice = round < 30 ? 9 : random() % 10;
        const char* type = round == 0 ? "Opened" : dice < 2 ? "Moved" : dice < 4 ? "Toggled" : "Numbered";
        const std::string data = fmt::format(R"({{"id":"a","number":{}}})", 2 + random() % 60);
        REQUIRE(steady.send(type, data).outcome == restarting.send(type, data).outcome);
        REQUIRE(steady.fieldOf({"Sequencer", "a"}, "taken") == restarting.fieldOf({"Sequencer", "a"}, "taken"));
        restarting->restart();
      }
      CHECK(steady.fieldOf({"Sequencer", "a"}, "taken") != "[]");
    }
  });
}

}  // namespace skald::testing
