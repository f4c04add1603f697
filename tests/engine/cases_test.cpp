#include <fmt/core.h>

#include "tests/engine/harness.hpp"
#include "tests/engine/sagas.hpp"
#include "tests/support/seeds.hpp"

// Cases that other engines got wrong, and that need concurrency or crashes.

namespace skald::testing {
namespace {

/// Lets the engine and the store take a few turns in any order, so that the next message meets work under way.
void runALittle(const Harness& harness, std::mt19937_64& random) {
  for (std::uint64_t turns = random() % 5; turns > 0; --turns) {
    if (random() % 2 == 0) {
      harness->engine().run();
    } else {
      harness->memory().runPending();
    }
  }
}

Message addition(int item) {
  return {.type = "Added", .id = fmt::format("add {}", item), .data = fmt::format(R"({{"id":"a","item":{}}})", item)};
}

}  // namespace

TEST_CASE("an update that races with the end is equal to one of the two orders") {
  forSeeds(40, [](std::mt19937_64& random) {
    const Harness harness{basketSaga};
    harness.send("Opened", R"({"id":"a","owner":"ann"})");
    harness->restart();
    harness->memory().injectMishaps(
        [&](Unit&) { return static_cast<MemoryStore::Mishap>(random() % 8 == 0 ? 1 + random() % 3 : 0); });
    const Message end{.type = "OwnerLeft", .id = "end", .data = R"({"owner":"ann"})"};
    const bool endsFirst = random() % 2 == 0;
    const auto first = harness.submit(endsFirst ? end : addition(1));
    runALittle(harness, random);
    const auto second = harness.submit(endsFirst ? addition(1) : end);
    harness.settle();
    const Receipt& update = endsFirst ? *second : *first;
    const bool applied = update.earlier.value_or(update.outcome) == Outcome::Applied;
    CHECK(harness.stateOf({"Basket", "a"}) == "Closed");
    CHECK(harness.fieldOf({"Basket", "a"}, "items") == (applied ? "[1]" : "[]"));
    CHECK(harness.deadLetters().size() == (applied ? 0 : 1));
  });
}

TEST_CASE("what is added while an instance spills to rows counts once") {
  forSeeds(10, [](std::mt19937_64& random) {
    const Harness harness{basketSaga};
    harness.send("Opened", R"({"id":"a","owner":"ann"})");
    for (int item = 0; item < 30; ++item) harness.submit(addition(item));
    harness.settle();
    CHECK(harness->memory().content().instances.begin()->second.parts.empty());
    harness->memory().injectMishaps([&](Unit&) { return static_cast<MemoryStore::Mishap>(random() % 4); });
    for (int item = 30; item < 40; ++item) {
      harness.submit(addition(item));
      runALittle(harness, random);
    }
    harness.settle();
    harness->memory().injectMishaps({});
    harness->restart();
    std::string expected = "[0";
    for (int item = 1; item < 40; ++item) expected += fmt::format(", {}", item);
    CHECK(harness.fieldOf({"Basket", "a"}, "items") == expected + "]");
    CHECK_FALSE(harness->memory().content().instances.begin()->second.parts.empty());
  });
}

TEST_CASE("a crash at any point of the clean-up after one delivery loses no other, and the outbox ends empty") {
  forSeeds(20, [](std::mt19937_64& random) {
    const Harness harness{bookingSaga};
    for (const char* data : {R"({"id":"a"})", R"({"id":"b"})"}) harness.submit({.type = "Requested", .data = data});
    harness.settle();
    const std::vector<MessagePointer> sent = harness.takeWork();
    REQUIRE(sent.size() == 2);
    const auto answer = harness.submit({.type = "Booked", .data = R"({"room":1})", .replyTo = sent[0]->id});
    runALittle(harness, random);
    runALittle(harness, random);
    harness->restart();

    const bool wasCleanedUp = harness.stateOf({"Booking", "a"}) == "Confirmed";
    CHECK((wasCleanedUp || !answer.ready()));
    const std::vector<MessagePointer> again = harness.takeWork();
    REQUIRE(again.size() == (wasCleanedUp ? 1 : 2));
    CHECK(again.back()->id == sent[1]->id);
    CHECK(again.front()->id == sent[wasCleanedUp ? 1 : 0]->id);
    for (const MessagePointer& command : again) harness.answer(*command, "Booked", R"({"room":1})");
    CHECK(harness->memory().content().outbox.empty());
  });
}

}  // namespace skald::testing
