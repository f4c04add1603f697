#include <fstream>
#include <skald/test_host.hpp>

#include "tests/support/temporary_folder.hpp"
#include "tests/versions/support.hpp"

namespace skald::testing {

TEST_CASE("an embedded host deploys, migrates, goes back and retires") {
  const TemporaryFolder folder;
  const auto bytecodeOf = [&](const Program& program) {
    std::filesystem::path path = folder.path() / (program.fingerprint + ".skb");
    std::ofstream{path, std::ios::binary} << encodePrograms({&program, 1});
    return path;
  };
  const Edits changes{{"Scoring", "Rating"}, {"on Withdrawn {", "on Withdrawn { send Audit { id }"}};
  TestHost host;
  host.load(bytecodeOf(programOf(loanSource)));
  int audits = 0;
  host.serve("Score", [](Call&) { return JsonMessage{"Scored", R"({"points":3})"}; });
  host.serve("Forget", [](Call&) { return JsonMessage{}; });
  host.serve("Audit", [&](Call&) { return ++audits, JsonMessage{}; });
  host.start();
  const auto loans = host.instances("Loan");
  REQUIRE(host.publish(JsonMessage{"Applied", R"({"id":"a","risk":"Low","person":{"name":"a","age":1}})"}));

  CHECK(host.deploy(bytecodeOf(laterLoan("migrate from 1 { }", changes))).problem().code == "unsafe_migration");
  REQUIRE(host.deploy(bytecodeOf(laterLoan("migrate from 1 { Scoring -> Rating }", changes))));
  CHECK(loans.retire(1).problem().code == "not_allowed");
  CHECK(loans.migrate({.to = 2, .dryRun = true})->migrated == 1);
  CHECK(loans.versions()->front().unfinished == 1);
  CHECK(loans.migrate({.to = 2, .state = "Signing"})->migrated == 1);
  REQUIRE(loans.activate(1));
  CHECK(loans.versions()->front().current);
  REQUIRE(loans.activate(2));
  REQUIRE(loans.retire(1));
  CHECK(loans.versions()->front().retired);

  const JsonMessage withdrawal{"Withdrawn", R"({"id":"a"})"};
  CHECK(host.publish(withdrawal, {.ifRevision = 1}).problem().code == "stale_revision");
  REQUIRE(host.publish(withdrawal, {.ifRevision = loans.get("a")->revision}));
  CHECK(loans.wait("a")->state == "Refused");
  CHECK(audits == 1);
}

}  // namespace skald::testing
