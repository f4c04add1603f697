#include <algorithm>

#include "runtime/core/migration/comparison.hpp"
#include "tests/versions/support.hpp"

namespace skald::testing {
namespace {

struct MigrationCase {
  Edits edits;
  std::string unsafeBlock;
  std::string hazard;
  std::string safeBlock;  // empty if no block can mend it
};

std::string hazardsOf(const Program& older, const Program& newer) {
  std::string text;
  for (const Hazard& hazard : MigrationPlan{older, newer}.hazards) text += hazard.message + '\n';
  return text;
}

const std::vector<MigrationCase> migrationCases{
    {{{"Scoring", "Rating"}}, "", "the state `Scoring` has nowhere to go", "Scoring -> Rating"},
    {{}, "Scorng -> Signing", "version 1 has no state `Scorng`", " "},
    {{}, "points = old.pionts", "version 1 has no field `pionts`", "points = old.points"},
    {{}, "drop nothing", "version 1 has no field `nothing`", " "},
    {{},
     "Scoring -> Signing  points = 0",
     "waiting for `Score`, whose answer has nowhere to go",
     "Scoring -> enter Signing  points = 0"},
    {{}, "Scoring -> enter Signing", "reads `points`, which an instance from `Scoring` may not have been given", " "},
    {{},
     "Signing -> Scoring",
     "would wait for `Score`, a call that an instance in `Signing` has never made",
     "Signing -> enter Scoring"},
    {{}, "Signing -> Paid", "where no instance waits", "Signing -> enter Paid"},
    {{}, "Signing -> enter Refused", "could reach `Refused` with `Score` never undone", " "},
    {{},
     "points = old.points + 1",
     "`old.points` may have no value yet in `Scoring`",
     "let p: int? = old.points  points = (p ?? 0) + 1"},
    {{}, "let r: string = old.risk", "`old.risk` cannot be read as `string`", "let r: Risk = old.risk"},
    {{{"risk: Risk, person: Person, points", "person: Person, points"}, {"risk = a.risk", ""}},
     "",
     "the field `risk` has nowhere to go",
     "drop risk"},
    {{{"points: int }\n  start", "score: int }\n  start"}, {"points = s", "score = s"}, {"points > 0", "score > 0"}},
     "drop points",
     "reads `score`, which an instance from `Signing` may not have been given",
     "score = old.points"},
    {{{"Low, High", "High, Medium"}}, "", "`Risk` no longer has `Low`", "drop risk"},
    {{{", age: int", ""}}, "", "`age` is gone", "person = old.person"},
    {{{"age: int", "age: int, city: string"}}, "", "`city` is new and has no default", "drop person"},
    {{{" rejects Unknown { }", ""}, {"on Unknown { goto Refused }", ""}},
     "",
     "its reply `Unknown` has nowhere to go",
     "Scoring -> enter Scoring"},
    {{{"Scored { points: int }", "Scored { points: int, by: string }"}},
     "",
     "its reply `Scored` no longer fits",
     "Scoring -> enter Scoring"},
    {{{"command Score { id: string }", "command Score { id: string, depth: int }"},
      {"call Score { id }", "call Score { id, depth: 1 }"},
      {"s.points ", "s.points + request.depth "}},
     "",
     "`request` no longer fits",
     "Scoring -> enter Scoring"},
    {{{"defer Withdrawn", ""}, {"on Withdrawn { compensate to Refused }", ""}},
     "",
     "may hold `Withdrawn` as a deferred message, which has nowhere to go",
     ""},
    {{{"Withdrawn { id: string }", "Withdrawn { id: string, why: string }"}},
     "",
     "no longer fits: `why` is new and has no default",
     ""},
    {{{"on all Signed, Witnessed", "on Signed"}}, "", "may hold `Signed` in an `on all`", "Signing -> enter Signing"},
    {{{"state Signing {", "state Signing { call Audit { id }"}},
     "",
     "would wait for `Audit`",
     "Signing -> enter Signing"},
    {{{" undo Forget { id }", ""}, {"compensate to", "goto"}},
     "",
     "could reach `Refused` with `Score` never undone",
     ""},
};

std::string breaksOf(const Edits& edits) {
  std::string text;
  for (const Change& change : listContractChanges(programOf(loanSource), laterLoan("", edits))) {
    if (!change.breaks.empty()) text += change.subject + " breaks " + change.breaks;
  }
  return text;
}

}  // namespace

TEST_CASE("each unsafe mapping is named, and its repair is accepted") {
  const Program first = programOf(loanSource);
  for (const MigrationCase& one : migrationCases) {
    INFO(one.hazard);
    const std::string found = hazardsOf(first, laterLoan("migrate from 1 { " + one.unsafeBlock + " }", one.edits));
    CHECK_MESSAGE(found.find(one.hazard) != std::string::npos, found);
    if (one.safeBlock.empty()) continue;
    CHECK(hazardsOf(first, laterLoan("migrate from 1 { " + one.safeBlock + " }", one.edits)) == "");
  }
}

TEST_CASE("harmless changes need no block") {
  const Program first = programOf(loanSource);
  const std::vector<Edits> harmless{
      {{"Low, High", "High, Medium, Low"}},
      {{"name: string, age: int", "age: decimal, city: string?, name: string"}},
      {{"points: int }\n  start", "points: int, unread: int }\n  start"}},
      {{"state Signing {", "state Signing { if points > 900 { call Audit { id } }"}},
      {{"rejects Unknown { }", "rejects Unknown { } rejects Barred { }"}, {"on Unknown", "on Unknown, Barred"}},
  };
  for (const Edits& edits : harmless) CHECK(hazardsOf(first, laterLoan("", edits)) == "");
}

TEST_CASE("a proposed block compiles and is safe") {
  const Program first = programOf(loanSource);
  const Edits edits{{"Scoring", "Rating"},
                    {"person: Person, points: int }", "applicant: Person, points: int, fee: decimal }"},
                    {"person = a.person", "applicant = a.person  fee = 1"},
                    {"points > 0", "points > fee"},
                    {"state Signing {", "state Signing { call Audit { id }"}};
  const Program bare = laterLoan("", edits);
  const std::string block = proposeBlock(MigrationPlan{first, bare});
  INFO(block);
  CHECK(hazardsOf(first, bare) != "");
  CHECK(hazardsOf(first, laterLoan(block, edits)) == "");
}

TEST_CASE("a change breaks the side that could not read the other") {
  CHECK(breaksOf({{"Granted { id: string }", "Granted { id: string, note: string? }"}}) == "");
  CHECK(breaksOf({{"Granted { id: string }", "Granted { id: string? }"}}) == "Granted breaks subscribers");
  CHECK(breaksOf({{"publish Granted { id }", "points = 1"}}) == "Granted breaks subscribers");
  CHECK(breaksOf({{"Signed { id: string }", "Signed { id: string, by: string = \"\" }"}}) == "");
  CHECK(breaksOf({{"Signed { id: string }", "Signed { id: string, by: string }"}}) == "Signed breaks senders");
  CHECK(breaksOf({{"Forget { id: string }", "Forget { @name(\"loan\") id: string }"}}) == "Forget breaks bureau");
  CHECK(breaksOf({{" rejects Unknown { }", ""}, {"on Unknown { goto Refused }", ""}}) == "Score breaks bureau");
}

TEST_CASE("renumbering a program's tables is no change") {
  const Program first = programOf(loanSource);
  const Program second = laterLoan(
      "failure Refused", {{"  failure Refused\n", ""},
                          {"risk: Risk, person: Person, points: int", "points: int, person: Person, risk: Risk"}});
  CHECK(listChanges(MigrationPlan{first, second}).empty());
}

}  // namespace skald::testing
