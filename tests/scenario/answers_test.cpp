// What a `test` block cannot say: the ids that messages carry, and replies that carry none.

#include <set>

#include "compiler/lower/lower.hpp"
#include "runtime/sim/simulation.hpp"
#include "tests/scenario/support.hpp"

namespace skald::testing {
namespace {

constexpr const char* parts = R"(
  event Begin { id: string }
  event Divide { id: string, by: int }
  policy twice { immediate 1 }
  service works retry twice {
    command Make { id: string, part: int, size: int } returns Made { id: string, part: int } returns Any { id: string }
    command Scrap { id: string }
  }
  saga Job {
    key id: string
    data { made: list<int>, trace: string? }
    start on Begin { trace = meta.headers["trace"]  goto Making }
    state Making {
      for part in [1, 2] { call Make { id, part, size: part * 10 } undo Scrap { id } }
      on Made, Any { made.add(request.size) }
      on Divide divide {
        made.add(1 / divide.by)
      }
      after 1h { compensate to Failed }
    }
    failure Failed
  })";

class Job {
 public:
  Job() {
    const auto program = std::make_shared<const Program>(compiler::lower(compiled(parts, "job.saga")).value().at(0));
    simulation_ = Simulation::make({program}, {}).value();
    deliver({.type = "Begin", .data = R"({"id": "j"})", .headers = {{"trace", "t-1"}}});
  }

  Receipt deliver(Message message) { return simulation_->deliver(std::move(message)).value(); }
  void timeOut() { simulation_->advanceTo(simulation_->now() + std::chrono::hours{1}).value(); }
  std::vector<Value> data() { return simulation_->inspect({"Job", "j"}).value().instance.data; }
  [[nodiscard]] std::vector<Message> sent(const std::string& type) const {
    std::vector<Message> messages;
    for (const Happening& happening : simulation_->timeline()) {
      const auto* one = std::get_if<Happening::Sent>(&happening.what);
      if (one != nullptr && one->message->type == type) messages.push_back(*one->message);
    }
    return messages;
  }

 private:
  std::unique_ptr<Simulation> simulation_;
};

}  // namespace

TEST_CASE("a reply with no id must fit exactly one call") {
  Job job;
  CHECK(job.deliver({.type = "Any", .data = R"({"id": "j"})"}).outcome == Outcome::Rejected);
  CHECK(job.deliver({.type = "Made", .data = R"({"id": "j", "part": 3})"}).outcome == Outcome::Rejected);
  CHECK(job.deliver({.type = "Made", .data = R"({"id": "j", "part": 2})"}).outcome == Outcome::Applied);
  REQUIRE(job.data().at(0).size() == 1);
  CHECK(job.data().at(0).item(0).asInt() == 20);
}

TEST_CASE("a retry keeps the id of its call") {
  Job job;
  job.deliver({.replyTo = job.sent("Make").at(0).id, .error = CallError{"busy", true}});
  const std::vector<Message> attempts = job.sent("Make");
  REQUIRE(attempts.size() == 3);
  CHECK(attempts[2].id == attempts[0].id);
  CHECK(attempts[2].attempt == 2);
}

TEST_CASE("an undo names its call, and goes out again under a new id") {
  Job job;
  job.timeOut();
  const std::string call = job.sent("Make").at(1).id;
  job.deliver({.type = "Any", .data = R"({"id": "j"})", .replyTo = call});
  std::set<std::string> ids;
  for (const Message& undo : job.sent("Scrap")) {
    if (undo.undoes == call) ids.insert(undo.id);
  }
  CHECK(job.sent("Scrap").size() == 3);
  CHECK(ids.size() == 2);
}

TEST_CASE("a failed step names its source line") {
  const Receipt receipt = Job{}.deliver({.type = "Divide", .data = R"({"id": "j", "by": 0})"});
  REQUIRE(receipt.error);
  CHECK(receipt.error->message.find("job.saga:17") != std::string::npos);
}

TEST_CASE("a handler reads headers") { CHECK(Job{}.data().at(1).asText() == "t-1"); }

}  // namespace skald::testing
