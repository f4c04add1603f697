#include <fmt/core.h>

#include "tests/engine/harness.hpp"
#include "tests/engine/sagas.hpp"

namespace skald::testing {

using namespace std::chrono_literals;

TEST_CASE("messages that share a batch take effect in order, and write their instance once") {
  const Harness harness{basketSaga};
  harness.submit({.type = "Opened", .data = R"({"id":"a","owner":"ann"})"});
  for (int item = 1; item <= 3; ++item) {
    harness.submit({.type = "Added", .data = fmt::format(R"({{"id":"a","item":{}}})", item)});
  }
  harness.settle();
  CHECK(harness.fieldOf({"Basket", "a"}, "items") == "[1, 2, 3]");
  const InstanceRow& row = harness->memory().content().instances.begin()->second.row;
  CHECK(row.revision == 4);
  CHECK(row.stamp == 1);
}

TEST_CASE("an event for many instances gives way to other streams, but not to what follows it in its own") {
  constexpr std::size_t baskets = 6000;
  const Harness harness{basketSaga};
  for (std::size_t key = 0; key < baskets; ++key) {
    harness.submit({.type = "Opened", .data = fmt::format(R"({{"id":"{}","owner":"ann"}})", key)});
  }
  harness.settle();
  Engine& engine = harness->engine();
  std::vector<std::string> answers;
  const auto submit = [&](const char* type, std::string data, Stream stream) {
    const auto note = [&answers, type](const Result<Receipt>& receipt) {
      answers.push_back(fmt::format("{} {} {}", type, nameOf(receipt->outcome), receipt->instances.size()));
    };
    engine.submit({.type = type, .data = std::move(data)}, {}, note, Misfit::Refuse, stream);
  };
  const Stream wide = engine.newStream();
  submit("OwnerLeft", R"({"owner":"ann"})", wide);
  submit("Emptied", R"({"id":"5999"})", wide);
  submit("Tagged", R"({"id":"5999"})", Stream::Main);
  submit("Opened", R"({"id":"other","owner":"bo"})", engine.newStream());
  harness.settle();
  CHECK(answers == std::vector<std::string>{"Opened applied 1", "OwnerLeft applied 6000", "Emptied rejected 1",
                                            "Tagged rejected 1"});
}

TEST_CASE("results pass a backlog of messages, and keep their own order") {
  constexpr int backlog = 20'000;
  const Harness harness{bookingSaga};
  harness.send("Requested", R"({"id":"a"})");
  const MessagePointer call = harness.takeWork().at(0);
  int taken = 0;
  for (int queued = 0; queued < backlog; ++queued) {
    harness->engine().submit({.type = "Unknown", .id = "filler"}, {}, [&](const Result<Receipt>&) { ++taken; });
  }
  std::vector<Outcome> outcomes;
  for (int repeat = 0; repeat < 2; ++repeat) {
    const auto note = [&](const Result<Receipt>& receipt) {
      CHECK(taken < backlog / 10);
      outcomes.push_back(receipt.value().outcome);
    };
    harness->engine().submit({.type = "Booked", .data = R"({"room":1})", .replyTo = call->id}, {}, note, Misfit::Refuse,
                             Stream::Results);
  }
  harness.settle();
  CHECK(outcomes == std::vector{Outcome::Applied, Outcome::Duplicate});
  CHECK(taken == backlog);
}

TEST_CASE("a full queue refuses messages and records nothing of them, but takes answers") {
  const Harness harness{bookingSaga};
  harness.send("Requested", R"({"id":"a"})");
  const MessagePointer call = harness.takeWork().at(0);
  for (std::size_t queued = 0; queued < EngineOptions{}.queuedMessages; ++queued) {
    harness->engine().submit({.type = "Unknown", .id = "filler"}, {}, [](const Result<Receipt>&) {});
  }
  const auto refused = harness.submit({.type = "Requested", .id = "m-1", .data = R"({"id":"b"})"});
  const auto answer = harness.submit({.type = "Full", .data = "{}", .replyTo = call->id});
  harness.settle();
  REQUIRE_FALSE(refused.result());
  CHECK(refused.result().problem().code == "overloaded");
  CHECK(answer->outcome == Outcome::Applied);
  CHECK(harness.send("Requested", R"({"id":"b"})", "m-1").outcome == Outcome::Applied);
}

TEST_CASE("a unique value is guarded and followed within one batch") {
  const Harness harness{basketSaga};
  harness.send("Opened", R"({"id":"a","owner":"ann"})");
  harness.send("Opened", R"({"id":"b","owner":"bo"})");
  const auto early = harness.submit({.type = "Scanned", .id = "s-1", .data = R"({"code":"T"})"});
  harness.submit({.type = "Tagged", .data = R"({"id":"a","tag":"T"})"});
  const auto clash = harness.submit({.type = "Tagged", .data = R"({"id":"b","tag":"T"})"});
  harness.submit({.type = "Scanned", .id = "s-2", .data = R"({"code":"T"})"});
  harness.submit({.type = "Tagged", .data = R"({"id":"a"})"});
  harness.submit({.type = "Tagged", .data = R"({"id":"b","tag":"T"})"});
  const auto repeat = harness.submit({.type = "Scanned", .id = "s-2", .data = R"({"code":"T"})"});
  harness.submit({.type = "Scanned", .id = "s-3", .data = R"({"code":"T"})"});
  harness.settle();
  CHECK(early->outcome == Outcome::Deferred);
  CHECK(clash->error->code == "step_failed");
  CHECK(repeat->outcome == Outcome::Duplicate);
  CHECK(repeat->instances.at(0).address.key == "a");

  harness->restart();
  CHECK(harness.send("Scanned", R"({"code":"T"})", "s-1").outcome == Outcome::Duplicate);
  CHECK(harness.fieldOf({"Basket", "a"}, "scans") == "2");
  CHECK(harness.fieldOf({"Basket", "b"}, "scans") == "1");
}

TEST_CASE("one event reaches more instances than a batch holds, once each") {
  constexpr std::size_t baskets = 4500;
  const Harness harness{basketSaga};
  for (std::size_t basket = 0; basket < baskets; ++basket) {
    harness.submit({.type = "Opened", .data = fmt::format(R"({{"id":"{}","owner":"ann"}})", basket)});
  }
  harness.settle();
  harness->restart();
  CHECK(harness.send("OwnerLeft", R"({"owner":"ann"})", "left").instances.size() == baskets);
  harness.send("Opened", R"({"id":"new","owner":"ann"})");
  CHECK(harness.send("OwnerLeft", R"({"owner":"ann"})", "left").outcome == Outcome::Duplicate);
  CHECK(harness.stateOf({"Basket", "new"}) == "Open");
  CHECK(harness.stateOf({"Basket", "4499"}) == "Closed");
}

TEST_CASE("a sender can wait for the end") {
  const Harness harness{bookingSaga};
  const Message request{.type = "Requested", .id = "m", .data = R"({"id":"a"})"};
  const auto patient = harness.submit(request, {Wait::For::Final, 1min});
  const auto hasty = harness.submit(request, {Wait::For::Final, 1s});
  harness.settle();
  harness.advance(2s);
  CHECK(hasty->timedOut);
  CHECK(hasty->instances.at(0).state == "Waiting");
  CHECK_FALSE(patient.ready());

  harness.answer(*harness.takeWork().at(0), "Full");
  CHECK(patient->instances.at(0).state == "Refused");
  const auto late = harness.submit(request, {Wait::For::Final, 1s});
  harness.settle();
  CHECK(late->outcome == Outcome::Duplicate);
  CHECK(late->instances.at(0).state == "Refused");
}

TEST_CASE("while the store is out of order nothing is acknowledged, and afterwards nothing is missing") {
  const Harness harness{bookingSaga};
  harness.send("Requested", R"({"id":"a"})");
  harness->memory().failCommits(Problem{"disk_full", "no space"});
  CHECK(harness->deliver({.type = "Requested", .data = R"({"id":"b"})"}).problem().code == "store_unavailable");
  harness.advance(1h + 5s);
  CHECK(harness.stateOf({"Booking", "a"}) == "Waiting");

  harness->memory().failCommits(std::nullopt);
  harness.advance(2s);
  CHECK(harness->inspect({"Booking", "b"}).problem().code == "not_found");
  CHECK(harness.takeWork().at(0)->type == "Unbook");
}

TEST_CASE("a dead letter that is refused again keeps its id, and one that applies is gone") {
  const Harness harness{basketSaga};
  for (const char* basket : {"a", "b"}) {
    harness.send("Opened", fmt::format(R"({{"id":"{}","owner":"ann"}})", basket));
    harness.send("Tagged", fmt::format(R"({{"id":"{}","tag":"T"}})", basket));
  }
  const std::string id = harness.deadLetters().at(0).id;
  CHECK(harness->replay(id)->outcome == Outcome::Rejected);
  harness.send("Tagged", R"({"id":"a"})");
  CHECK(harness->replay(id)->outcome == Outcome::Applied);
  CHECK(harness.deadLetters().empty());
}

TEST_CASE("a stored version cannot change, but comments and layout may") {
  const Harness harness{bookingSaga};
  std::string source = bookingSaga;
  CHECK(harness->deploy(programsOf("// a comment\n\n" + source)));
  source.replace(source.find("1h"), 2, "2h");
  CHECK(harness->deploy(programsOf(source)).problem().code == "version_changed");
}

}  // namespace skald::testing
