#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "tests/engine/harness.hpp"
#include "tests/engine/sagas.hpp"

namespace skald::testing {
namespace {

using namespace std::chrono_literals;

constexpr const char* parcelSaga = R"(
event Packed { id: int }
service post { command Ship { id: int } }
service mail { command Tell { id: int } }
saga Parcel {
  key id: int
  start on Packed { send Tell { id }  goto Shipping }
  state Shipping {
    call Ship { id }
    on done { goto Shipped }
    after 7d { goto Lost }
  }
  success Shipped
  failure Lost
})";

/// A worker for `post` that always has a poll waiting.
class PostOffice {
 public:
  PostOffice(const ServiceLimits& limits, int parcels) {
    harness->engine().limit("post", limits);
    for (int id = 0; id < parcels; ++id) harness.submit({.type = "Packed", .data = fmt::format(R"({{"id":{}}})", id)});
    harness.settle();
  }

  Harness harness{parcelSaga};
  std::function<bool(const Message&)> fails = [](const Message&) { return false; };
  bool unreachable = false;
  std::vector<Instant> deliveries;
  std::set<std::string> shipped;

  void open() {
    const WorkRequest request{.services = {"post"}, .max = 64, .wait = 1000h, .lease = 1min};
    harness->engine().requestWork(request, [this](const Result<std::vector<Work>>& work) {
      for (const Work& item : *work) handle(*item.command);
      open();
    });
  }

 private:
  void handle(const Message& command) {
    deliveries.push_back(harness->now());
    const bool failed = fails(command);
    if (!failed) shipped.insert(command.key);
    if (failed && unreachable) harness->engine().noteUnreachable(command);
    harness.submit({.replyTo = command.id,
                    .error = failed ? std::optional{CallError{"down", true}} : std::nullopt,
                    .attempt = command.attempt});
  }
};

}  // namespace

TEST_CASE("a service at its cap gets more only as it answers, and waiting spends no attempt") {
  const Harness harness{bookingSaga};
  harness->engine().limit("rooms", {.concurrency = 2});
  for (const char id : {'a', 'b', 'c', 'd'}) harness.send("Requested", fmt::format(R"({{"id":"{}"}})", id));
  const auto held = harness.takeWork(20min);
  REQUIRE(held.size() == 2);
  harness.advance(10min);
  CHECK(harness.takeWork().empty());

  harness.answer(*held[0], "Full");
  const auto third = harness.takeWork(1h);
  REQUIRE(third.size() == 1);
  CHECK(third[0]->attempt == 1);
  harness.advance(11min);
  CHECK(harness.takeWork().size() == 1);
}

TEST_CASE("a rate spreads commands evenly, also after the clock is set back") {
  PostOffice office{{.rate = Rate{30, 1min}}, 100};
  office.open();
  office.harness.advance(59s);
  CHECK(office.deliveries.size() == 30);
  CHECK(std::ranges::adjacent_find(office.deliveries, [](Instant a, Instant b) { return b - a < 1990ms; }) ==
        office.deliveries.end());
  office.harness.advance(-5h);
  office.harness->engine().run();
  office.harness.advance(150s);
  CHECK(office.shipped.size() == 100);
}

TEST_CASE("a paused service is given nothing, while others are") {
  PostOffice office{{}, 5};
  office.harness->engine().pauseService("post", 1min);
  office.open();
  CHECK(office.harness.takeWork(1h).size() == 5);
  office.harness.advance(59s);
  CHECK(office.deliveries.empty());
  office.harness.advance(1s);
  CHECK(office.deliveries.size() == 5);
}

TEST_CASE("a service that is down for a day gets only probes, and then everything") {
  constexpr std::size_t parcels = 6000;
  PostOffice office{{.concurrency = 64}, parcels};
  office.unreachable = true;
  office.fails = [](const Message&) { return true; };
  office.open();
  office.harness.advance(24h);
  const std::size_t probes = 24h / BreakerPolicy{}.longestPause;
  CHECK(office.deliveries.size() >= probes);
  CHECK(office.deliveries.size() < probes + 100);
  CHECK(office.harness.deadLetters().empty());

  // The store and the timeline share each command, so a third owner is the engine.
  const auto isInMemory = [](const auto& row) { return row.first.queue == "post" && row.second.use_count() > 2; };
  const auto inMemory = std::ranges::count_if(office.harness->memory().content().outbox, isInMemory);
  CHECK(inMemory > 0);
  CHECK(inMemory <= 4096);

  office.fails = [](const Message&) { return false; };
  office.harness.advance(1min);
  CHECK(office.shipped.size() == parcels);
  CHECK(office.harness.stateOf({"Parcel", "5999"}) == "Shipped");
}

TEST_CASE("by default, failures that a service reports are paced by the retry policy alone") {
  SUBCASE("each command fails twice") {
    PostOffice office{{}, 5000};
    office.fails = [](const Message& command) { return command.attempt <= 2; };
    office.open();
    office.harness.advance(2s);
    CHECK(office.shipped.size() == 5000);
  }
  SUBCASE("each command always fails") {
    PostOffice office{{}, 50};
    office.fails = [](const Message&) { return true; };
    office.open();
    office.harness.advance(1min);
    CHECK(office.deliveries.size() == 350);
  }
}

TEST_CASE("work goes on soon after a short outage") {
  PostOffice office{{.concurrency = 64}, 500};
  office.unreachable = true;
  office.fails = [](const Message&) { return true; };
  office.open();
  office.harness.advance(16s);
  CHECK(office.deliveries.size() < 100);
  office.fails = [](const Message&) { return false; };
  office.harness.advance(5s);
  CHECK(office.shipped.size() == 500);
}

TEST_CASE("one call that keeps failing does not open the breaker") {
  PostOffice office{{.breaker = {.failures = 2, .pause = 1h, .longestPause = 1h}}, 1};
  office.fails = [](const Message&) { return true; };
  office.open();
  office.harness.advance(1min);
  CHECK(office.harness.deadLetters().at(0).attempts.size() == 7);
}

TEST_CASE("commands that fail only at first, or a run of bad ones, do not keep the breaker open") {
  PostOffice office{{.concurrency = 64, .breaker = BreakerPolicy{}}, 500};
  SUBCASE("at first") {
    office.fails = [](const Message& command) { return command.attempt == 1; };
  }
  SUBCASE("a run") {
    office.fails = [](const Message& command) { return std::stoi(command.key) < 30; };
  }
  office.open();
  office.harness.advance(30s);
  CHECK(office.shipped.size() >= 470);
}

TEST_CASE("an accepted command is not delivered again, and its undo does not wait") {
  const Harness harness{bookingSaga};
  harness.send("Requested", R"({"id":"a"})");
  const MessagePointer call = harness.takeWork(30s).at(0);
  harness->engine().accept(*call, Eventual<Receipt>{}.callback());
  harness.settle();
  SUBCASE("at once") {}
  SUBCASE("after its lease and a restart") {
    harness.advance(10min);
    harness->restart();
  }
  CHECK(harness.takeWork().empty());
  harness.send("Withdrawn", R"({"id":"a"})");
  CHECK(harness.takeWork().at(0)->undoes == call->id);
}

TEST_CASE("accepting an attempt that has failed leaves the next one alone") {
  const Harness harness{bookingSaga};
  harness.send("Requested", R"({"id":"a"})");
  const MessagePointer first = harness.takeWork(30s).at(0);
  harness.advance(41s);
  harness->engine().accept(*first, Eventual<Receipt>{}.callback());
  harness.settle();
  CHECK(harness.takeWork().at(0)->attempt == 2);
}

}  // namespace skald::testing
