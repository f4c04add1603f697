#include <fmt/core.h>

#include "tests/engine/harness.hpp"
#include "tests/engine/sagas.hpp"

namespace skald::testing {

using namespace std::chrono_literals;

TEST_CASE("a command is handed out only once its step is stored") {
  const Harness harness{bookingSaga};
  const Eventual<std::vector<Work>> work;
  harness->engine().requestWork({.max = 1, .wait = 1min, .lease = 1min}, work.callback());
  const auto receipt = harness.submit({.type = "Requested", .data = R"({"id":"a"})"});
  while (harness->memory().content().outbox.empty()) {
    harness->engine().run();
    CHECK_FALSE(work.ready());
    CHECK_FALSE(receipt.ready());
    REQUIRE(harness->memory().runPending());
  }
  harness.settle();
  CHECK(work->at(0).service == "rooms");
  CHECK(receipt->outcome == Outcome::Applied);
}

TEST_CASE("a lease that runs out spends an attempt, and a later success still counts") {
  const Harness harness{bookingSaga};
  harness.send("Requested", R"({"id":"a"})");
  const MessagePointer first = harness.takeWork(30s).at(0);
  CHECK(harness.takeWork().empty());

  harness.advance(20s);
  CHECK(harness->engine().extend(first->id, 30s));
  harness.advance(25s);
  CHECK(harness.takeWork().empty());
  harness.advance(16s);
  const MessagePointer second = harness.takeWork(30s).at(0);
  CHECK(second->id == first->id);
  CHECK(second->attempt == 2);

  harness.advance(31s);
  CHECK_FALSE(harness->engine().extend(first->id, 30s));
  CHECK(harness.deadLetters().at(0).attempts.size() == 2);
  CHECK(harness.answer(*first, "Booked", R"({"room":7})").instances.at(0).state == "Confirmed");
}

TEST_CASE("an undo waits while a worker holds its call") {
  const Harness harness{bookingSaga};
  harness.send("Requested", R"({"id":"a"})");
  const MessagePointer call = harness.takeWork(30s).at(0);
  harness.send("Withdrawn", R"({"id":"a"})");
  CHECK(harness.takeWork().empty());

  SUBCASE("until the lease runs out") { harness.advance(31s); }
  SUBCASE("until the worker answers") { harness.answer(*call, "Full"); }
  const auto undos = harness.takeWork();
  REQUIRE(undos.size() == 1);
  CHECK(undos[0]->undoes == call->id);
}

TEST_CASE("an abandoned call is not delivered") {
  const Harness harness{bookingSaga};
  harness.send("Requested", R"({"id":"a"})");
  harness.send("Withdrawn", R"({"id":"a"})");
  const auto work = harness.takeWork();
  REQUIRE(work.size() == 1);
  CHECK(work[0]->type == "Unbook");
}

TEST_CASE("after a restart unanswered commands come again under their ids, and answered ones do not") {
  const Harness harness{bookingSaga};
  harness.send("Requested", R"({"id":"a"})");
  harness.send("Requested", R"({"id":"b"})");
  const auto before = harness.takeWork();
  harness.answer(*before.at(0), "Booked", R"({"room":1})");
  harness->restart();
  const auto after = harness.takeWork();
  REQUIRE(after.size() == 1);
  CHECK(after[0]->id == before.at(1)->id);
  harness.answer(*after[0], "Full");
  CHECK(harness->memory().content().outbox.empty());
}

TEST_CASE("a backlog larger than memory holds is delivered whole and in order") {
  constexpr int orders = 5000;
  const Harness harness{bookingSaga};
  for (int order = 0; order < orders; ++order) {
    harness.submit({.type = "Requested", .data = fmt::format(R"({{"id":"{}"}})", order)});
  }
  harness.settle();
  int next = 0;
  for (auto work = harness.takeWork(1h); !work.empty(); work = harness.takeWork(1h)) {
    for (const MessagePointer& command : work) REQUIRE(command->key == std::to_string(next++));
  }
  CHECK(next == orders);
}

TEST_CASE("answers that fit no call are refused and change nothing") {
  const Harness harness{bookingSaga};
  harness.send("Requested", R"({"id":"a"})");
  const MessagePointer call = harness.takeWork().at(0);
  std::string forged = call->id;
  forged[21] = forged[21] == '0' ? '1' : '0';
  CHECK(harness->deliver({.type = "Full", .replyTo = forged}).problem().code == "unknown_call");
  CHECK(harness->deliver({.type = "Full", .replyTo = "c-1"}).problem().code == "unknown_call");
  CHECK(harness->deliver({.type = "Requested", .replyTo = call->id}).problem().code == "invalid_answer");
  CHECK(harness->deliver({.type = "Booked", .replyTo = call->id}).problem().code == "invalid_data");
  CHECK(harness->inspect({"Booking", "a"})->instance.revision == 1);
  CHECK(harness.deadLetters().empty());
}

TEST_CASE("a poll for a service that nothing calls is refused") {
  const Harness harness{bookingSaga};
  const Eventual<std::vector<Work>> work;
  harness->engine().requestWork({.services = {"roms"}}, work.callback());
  harness.settle();
  CHECK(work.result().problem().code == "unknown_service");
}

}  // namespace skald::testing
