#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "runtime/sim/simulation.hpp"
#include "tests/versions/support.hpp"
#include "tools/scenario/scenario.hpp"

namespace skald::testing {
namespace {

const Edits renamedState{{"Scoring", "Rating"}};
const std::string renamingBlock = "migrate from 1 { Scoring -> Rating }";

Message aboutLoan(std::string type, int number, const std::string& more = "") {
  return {.type = std::move(type), .data = fmt::format(R"({{"id":"{}"{}}})", number, more)};
}
Message application(int number) {
  return aboutLoan("Applied", number, R"(,"risk":"Low","person":{"name":"a","age":1})");
}

struct Loans {
  std::unique_ptr<Simulation> world = Simulation::make(sharePrograms({programOf(loanSource)}), {}).value();

  void apply(int count, int first = 0) const {
    for (int number = first; number < first + count; ++number)
      world->engine().submit(application(number), {}, [](auto&&) {});
    world->settle().value();
  }
  [[nodiscard]] Result<> deploy(const Program& program) const { return world->deploy(sharePrograms({program})); }
  [[nodiscard]] Instance loan(int number) const {
    return world->inspect({"Loan", std::to_string(number)}).value().instance;
  }
  [[nodiscard]] std::size_t countOn(std::uint32_t version) const {
    return static_cast<std::size_t>(std::ranges::count_if(
        world->memory().content().instances, [&](const auto& entry) { return entry.second.row.version == version; }));
  }
  [[nodiscard]] Result<MigrationReport> migrate(std::uint32_t to, bool dryRun = false) const {
    return world->migrate({.filter = {.saga = "Loan"}, .to = to, .dryRun = dryRun, .actor = "ann"});
  }
  /// Runs the engine by single turns until that many have migrated.
  void migrateUntil(std::size_t count) const {
    world->engine().migrate({.filter = {.saga = "Loan"}, .to = 2}, {}, {});
    while (countOn(2) < count) {
      world->engine().run();
      world->memory().runPending();
    }
  }
  [[nodiscard]] bool eachMigratedOnce() const {
    return std::ranges::all_of(world->memory().content().instances, [](const auto& entry) {
      return entry.second.row.version == 2 &&
             std::ranges::count(entry.second.audit, "migrate", &AuditRecord::message) == 1;
    });
  }
};

template <class T>
std::string refusalOf(const Result<T>& result) {
  return result ? "" : result.problem().code;
}

}  // namespace

TEST_CASE_FIXTURE(Loans, "an unsafe block is refused at deployment, and a missing one at migration") {
  apply(1);
  const Result<> unsafe = deploy(laterLoan("migrate from 1 { }", renamedState));
  REQUIRE(refusalOf(unsafe) == "unsafe_migration");
  CHECK(unsafe.problem().message.find("`Scoring`") != std::string::npos);
  CHECK(world->memory().content().definitions.size() == 1);

  REQUIRE(deploy(laterLoan("", renamedState)));
  CHECK(refusalOf(migrate(2)) == "unsafe_migration");
  CHECK(world->deliver({.type = "Scored", .data = R"({"points":1})", .replyTo = loan(0).idOf(1).text()})->outcome ==
        Outcome::Applied);
  CHECK(loan(0).version == 1);

  REQUIRE(deploy(laterLoan(renamingBlock, renamedState, 3)));
  CHECK(migrate(3)->migrated == 1);
}

TEST_CASE_FIXTURE(Loans, "a migration passes several versions in one step, and a dry run changes nothing") {
  apply(3);
  REQUIRE(deploy(laterLoan(renamingBlock, renamedState)));
  REQUIRE(deploy(laterLoan("migrate from 2 { Rating -> Judging }", {{"Scoring", "Judging"}}, 3)));
  const std::size_t happenings = world->timeline().size();
  CHECK(migrate(3, true)->migrated == 3);
  CHECK(world->timeline().size() == happenings);
  CHECK(loan(0).version == 1);

  CHECK(migrate(3)->migrated == 3);
  REQUIRE(world->timeline().size() == happenings + 3);
  const AuditRecord& record = std::get<Happening::Stepped>(world->timeline().back().what).record;
  CHECK(fmt::format("{} {} {} {} {}", record.revision, record.from, record.to, record.actor, record.reason) ==
        "2 Scoring Judging ann from version 1 to 3");
  CHECK(refusalOf(migrate(1)) == "not_allowed");
  CHECK(refusalOf(migrate(4)) == "not_found");
}

TEST_CASE_FIXTURE(Loans, "a migration goes on by itself after a crash") {
  apply(2000);
  REQUIRE(deploy(laterLoan(renamingBlock, renamedState)));
  migrateUntil(500);
  REQUIRE(countOn(1) > 0);
  world->restart();
  CHECK(eachMigratedOnce());
  world->restart();
  CHECK(world->engine().migrations().empty());
}

TEST_CASE_FIXTURE(Loans, "messages get their turn during a migration, and lost commits repeat nothing") {
  apply(3000);
  REQUIRE(deploy(laterLoan(renamingBlock, renamedState)));
  int units = 0;
  world->memory().injectMishaps([&](Unit& unit) {
    if (unit.instances.empty() || ++units % 401 != 0) return MemoryStore::Mishap::None;
    return units % 2 == 0 ? MemoryStore::Mishap::Lost : MemoryStore::Mishap::Unacknowledged;
  });
  migrateUntil(1);
  std::size_t leftWhenAnswered = 0;
  world->engine().submit(aboutLoan("Withdrawn", 2999), {}, [&](auto&&) { leftWhenAnswered = countOn(1); });
  world->settle().value();
  CHECK(leftWhenAnswered > 0);
  CHECK(loan(2999).deferred.size() == 1);
  CHECK(eachMigratedOnce());
}

TEST_CASE_FIXTURE(Loans, "the chosen version lasts until a higher one is deployed") {
  REQUIRE(deploy(laterLoan("")));
  REQUIRE(world->chooseVersion("Loan", 1));
  world->restart();
  apply(1);
  CHECK(loan(0).version == 1);
  REQUIRE(deploy(laterLoan("", {}, 3)));
  apply(1, 1);
  CHECK(loan(1).version == 3);
}

TEST_CASE_FIXTURE(Loans, "a version is retired only when it is empty, and its undos still run") {
  CHECK(refusalOf(world->retire("Loan", 1)) == "not_allowed");
  std::string refusal;
  world->engine().submit(application(0), {}, [](auto&&) {});
  world->engine().deploy(sharePrograms({laterLoan("")}), [&](auto&&) {
    world->engine().retire("Loan", 1, [&](const Result<>& retired) { refusal = refusalOf(retired); });
  });
  world->settle().value();
  CHECK(refusal == "not_allowed");

  REQUIRE(migrate(2));
  REQUIRE(world->retire("Loan", 1));
  world->restart();
  CHECK(world->engine().catalog()->saga("Loan")->retired.contains(1));
  world->advanceTo(world->now() + std::chrono::hours{1}).value();
  CHECK(world->memory().content().outbox.begin()->second->type == "Forget");
}

TEST_CASE_FIXTURE(Loans, "a version that is chosen while it is being retired stays in use") {
  REQUIRE(deploy(laterLoan("")));
  std::string refusal;
  world->engine().retire("Loan", 1, [&](const Result<>& retired) { refusal = refusalOf(retired); });
  world->engine().chooseVersion("Loan", 1, [](auto&&) {});
  world->settle().value();
  CHECK(refusal == "conflict");
}

TEST_CASE_FIXTURE(Loans, "a stale revision refuses a message with no record, but not its repeat") {
  apply(1);
  Message answer{.type = "Scored", .data = R"({"points":1})", .replyTo = loan(0).idOf(1).text()};
  answer.ifRevision = 7;
  CHECK(refusalOf(world->deliver(answer)) == "stale_revision");
  answer.ifRevision = 1;
  CHECK(world->deliver(answer)->outcome == Outcome::Applied);
  CHECK(world->deliver(answer)->outcome == Outcome::Duplicate);

  Message signature = aboutLoan("Signed", 0);
  signature.id = "m";
  signature.ifRevision = 1;
  CHECK(refusalOf(world->deliver(signature)) == "stale_revision");
  signature.ifRevision = 2;
  CHECK(world->deliver(signature)->outcome == Outcome::Applied);
  CHECK(world->deliver(signature)->outcome == Outcome::Duplicate);
  CHECK(world->memory().content().deadLetters.empty());
}

TEST_CASE("the example order migrates while its charge is open") {
  const std::string folder = SKALD_SOURCE_DIR "/../shared/examples/versions/";
  if (!std::filesystem::exists(folder)) {
    MESSAGE("skipping ../shared/examples, which is not there");
    return;
  }
  const std::string charging = R"(
    start Order version 1
    given OrderSubmitted { orderId: "o", lines: [Line { sku: "tea", quantity: 2 }], total: 9, comment: "back door" }
    given StockReserved { }
    expect ChargePayment
    advance 4m
    operator migrate Order("o") to 2
    expect Order("o") version 2 in Paying { note: "back door", giftWrap: false }
    expect no ChargePayment )";
  const compiler::DiskReader disk;
  compiler::MemoryReader files{&disk};
  files.put(folder + "both.saga", R"(import "order_v1.saga" import "order_v2.saga" test "it ships" {)" + charging + R"(
    given PaymentCharged { paymentId: "p" }
    expect ShipOrder { instructions: "back door" }
    given OrderShipped { tracking: "T" }
    expect Order("o") in Completed
  } test "its timer and undos survive" {)" +
                                      charging + R"(
    advance 10m59s
    expect Order("o") in Paying
    advance 1s
    given ok RefundPayment
    given ok ReleaseStock
    expect Order("o") in Abandoned
  })");
  const compiler::Compilation compilation = compiler::compile({folder + "both.saga"}, files);
  REQUIRE_MESSAGE(compilation.ok(), compiler::renderText(compilation.diagnostics, compilation.sources));
  const scenario::Report report = scenario::runTests(compilation, {.restartAlways = true}).value();
  CHECK(report.tests.size() == 2);
  CHECK_MESSAGE(report.passed(), scenario::renderText(report));
}

}  // namespace skald::testing
