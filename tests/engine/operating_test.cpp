#include <fmt/core.h>

#include <algorithm>

#include "tests/engine/harness.hpp"
#include "tests/engine/sagas.hpp"

namespace skald::testing {
namespace {

constexpr const char* visitSaga = R"(
event Came { id: string, name: string }
event Left { id: string }
event Tipped { id: string }
event Farewell { name: string }
service desk {
  command Ask { id: string } returns Told { name: string }
}
saga Visit {
  key id: string reusable
  data { name: string }
  start on Came e { name = e.name  goto Inside }
  state Inside {
    wait forever "it is a test"
    on Ask { reply Told { name } }
    on Left { goto Gone }
    reject Tipped
  }
  success Gone { publish Farewell { name } }
})";

constexpr const char* sweepSaga = R"(
event Begun { id: string }
service rooms {
  command Book { room: int }
  command Unbook { room: int }
}
saga Sweep {
  key id: string
  start on Begun { goto Booking }
  state Booking {
    for room in range(100) { call Book { room } undo Unbook { room } }
    on done { goto Booked }
    after 1h { compensate to Cancelled }
  }
  success Booked
  failure Cancelled
})";

Eventual<Receipt> offerInBatch(const Harness& harness, Message message) {
  Eventual<Receipt> receipt;
  harness->engine().submit(std::move(message), {}, receipt.callback(), Misfit::Quarantine);
  return receipt;
}

}  // namespace

TEST_CASE("an erasure takes what came before it in its batch, and nothing that came after") {
  const Harness harness{visitSaga};
  const auto visit = [&](const char* data) {
    harness.submit({.type = "Came", .data = data});
    harness.submit({.type = "Tipped", .data = data});
    harness.submit({.type = "Ask", .id = data, .data = data});
    harness.submit({.type = "Left", .data = data});
  };
  const char* first = R"({"id":"a","name":"ann"})";
  const char* second = R"({"id":"a","name":"bo"})";
  visit(first);
  const Eventual<Receipt> erased;
  harness->engine().repair({"Visit", "a"}, {.action = Repair::Action::Erase}, erased.callback());
  visit(second);
  harness.settle();
  CHECK(erased->outcome == Outcome::Applied);

  const auto& events = harness->memory().content().events;
  REQUIRE(events.size() == 2);
  CHECK(events[0]->data == "{}");
  CHECK(events[1]->data == R"({"name":"bo"})");
  REQUIRE(harness.deadLetters().size() == 1);
  CHECK(harness.deadLetters()[0].message.data == second);
  CHECK(harness.send("Ask", first, first).response->error == "the reply has been erased");
  CHECK(harness.send("Ask", second, second).response->data == R"({"name":"bo"})");
  CHECK_FALSE(harness->inspect({"Visit", "a"})->instance.erased);
}

TEST_CASE("an erasure waits until the subscribers have had the events") {
  const Harness harness{visitSaga};
  harness->engine().subscribe("mailer", {});
  for (const char* type : {"Came", "Left"}) harness.send(type, R"({"id":"a","name":"ann"})");
  const Repair erasure{.action = Repair::Action::Erase};
  CHECK(harness->repair({"Visit", "a"}, erasure).problem().code == "not_allowed");
  harness.advance(std::chrono::seconds{1});
  for (const char* type : {"Came", "Left"}) harness.send(type, R"({"id":"b","name":"bo"})");
  harness->engine().advance({"mailer", "1"}, {}, Eventual<std::monostate>{}.callback());
  harness.settle();
  CHECK(harness->repair({"Visit", "a"}, erasure)->outcome == Outcome::Applied);
  CHECK_FALSE(harness->repair({"Visit", "b"}, erasure));
}

TEST_CASE("a large instance is flagged until the last of its undone calls is answered") {
  const Harness harness{sweepSaga};
  const auto isFlagged = [&] {
    return (harness->memory().content().instances.begin()->second.row.flags & flag::unanswered) != 0;
  };
  harness.send("Begun", R"({"id":"a"})");
  const std::vector<MessagePointer> calls = harness.takeWork({});
  CHECK_FALSE(isFlagged());
  harness.advance(std::chrono::hours{2});
  for (std::size_t index = 0; index < calls.size(); ++index) {
    REQUIRE(isFlagged());
    if (index == 40) harness->restart();
    harness.answer(*calls[index]);
  }
  CHECK_FALSE(isFlagged());
}

TEST_CASE("junk is quarantined within bounds, and pushes out no worker's result") {
  const Harness harness{bookingSaga};
  harness.send("Requested", R"({"id":"a"})");
  const MessagePointer call = harness.takeWork().front();
  for (const char* type : {"Nonsense", "Booked"}) offerInBatch(harness, {.type = type, .replyTo = call->id});
  offerInBatch(harness, {.type = "Booked", .replyTo = "no call"});
  for (std::size_t junk = 0; junk < DeadLetter::mostQuarantined + 5; ++junk) {
    offerInBatch(harness, {.type = "Junk", .id = std::to_string(junk)});
  }
  const auto large = offerInBatch(harness, {.type = "Requested", .data = fmt::format("{{{:70000}}}", "")});
  harness.settle();
  CHECK(large.result().problem().code == "invalid_data");
  const std::vector<DeadLetter> letters = harness.deadLetters();
  REQUIRE(letters.size() == DeadLetter::mostQuarantined + 1);
  CHECK(letters[1].message.id == "5");

  const Eventual<Receipt> replayed;
  harness->engine().replay(letters[0].id, {"ann", "the room is 7"}, R"({"room":7})", replayed.callback());
  harness.settle();
  CHECK(harness.stateOf({"Booking", "a"}) == "Confirmed");
  const AuditRecord& note = harness->memory().content().instances.begin()->second.audit.back();
  CHECK(fmt::format("{}: {}: {}", note.actor, note.message, note.reason) ==
        "ann: operator edit and replay Booked: the room is 7");
}

TEST_CASE("a replay ends even if its letter is erased under it") {
  const Harness harness{visitSaga};
  const char* data = R"({"id":"a","name":"ann"})";
  for (const char* type : {"Came", "Tipped", "Left"}) harness.send(type, data);
  const Eventual<Receipt> replayed;
  const Eventual<Receipt> erased;
  harness->engine().replay(harness.deadLetters().at(0).id, {"ann"}, {}, replayed.callback());
  harness->engine().repair({"Visit", "a"}, {.action = Repair::Action::Erase}, erased.callback());
  harness.settle();
  CHECK(erased->outcome == Outcome::Applied);
  CHECK(replayed->outcome == Outcome::Rejected);
}

}  // namespace skald::testing
