#include <algorithm>

#include "compiler/choreography/declare.hpp"
#include "runtime/choreography/ledger.hpp"
#include "runtime/server/choreographies/links.hpp"
#include "tests/support/seeds.hpp"
#include "tests/support/temporary_folder.hpp"

namespace skald::choreography {
namespace {

using Random = std::mt19937_64;

// They share messages, one starts where the other ends, and one goes round.
constexpr const char* source = R"(
event A { id: string }  event B { id: string }  event C { id: string }  event D { id: string }  event E { id: string }
choreography First {
  key id
  starts with A
  one on A publishes B | C within 20s
  two on B publishes A | D within 1h
  optional three on C, D
  ends with C, D
}
choreography Second {
  key id
  starts with D
  two on D publishes B & E within 30s
  three on B
  ends with E
}
)";

const Instant epoch = std::chrono::sys_days{std::chrono::year{2027} / 1 / 1};
const Instant now = epoch + std::chrono::minutes{1};

const Declarations& declarations() {
  static const Declarations all = compiler::declareAll(compiler::compileText(source)).value();
  return all;
}

/// With lost messages, circles of causes, shared keys and claims that contradict each other.
std::vector<Trail> someObservations(Random& random) {
  const auto pick = [&](const std::vector<std::string>& options) { return options[random() % options.size()]; };
  const auto time = [&] { return epoch + std::chrono::seconds{random() % 60}; };
  const std::size_t messages = 3 + (random() % 14);
  std::vector<Trail> all;
  for (std::size_t index = 0; index < messages; ++index) {
    const auto id = "m" + std::to_string(index);
    const std::string type = pick({"A", "A", "B", "B", "C", "D", "E", "Other"});
    const auto cause = "m" + std::to_string(random() % (random() % 8 == 0 ? messages + 2 : index + 1));
    for (std::size_t reports = random() % 4; reports > 0; --reports) {
      Trail one{id, random() % 20 == 0 ? "B" : type, cause == id ? "" : pick({cause, cause, ""}),
                pick({"k1", "k2", ""})};
      if (random() % 2 == 0) {
        one.sender = pick({"one", "two", ""});
        one.sentAt = time();
      } else {
        one.attempts.push_back({pick({"one", "two", "three", "four"}), pick({"", "x"}), time(), 1,
                                static_cast<Attempt::Outcome>(random() % 3)});
      }
      all.push_back(std::move(one));
    }
  }
  return all;
}

struct Books {
  explicit Books(ObservationLimits limits = {})
      : ledger{server::linkToSqlite(folder.path(), SqlLink::Access::Write), limits} {
    ledger.create();
  }

  void settle(Instant time) {
    while (ledger.upkeep(time)) continue;
  }

  void recordInPieces(std::vector<Trail> observations, Random& random, Instant time) {
    for (std::size_t repeats = observations.size() / 3; repeats > 0; --repeats) {
      observations.push_back(observations[random() % observations.size()]);
    }
    std::ranges::shuffle(observations, random);
    for (auto next = observations.begin(); next != observations.end();) {
      const auto size = std::min(static_cast<std::ptrdiff_t>(1 + (random() % 3)), observations.end() - next);
      ledger.record({next, next + size}, time);
      next += size;
    }
  }

  /// Checks on the way that the index and the counts agree with the runs, and leaves out what arrival decides.
  std::vector<Run> runs() {
    std::vector<Run> all;
    Tallies counted;
    const auto forgetArrival = [](RunMessage& message) { message.trail.seenAt = never, message.trail.serial = 0; };
    for (const RunSummary& summary : ledger.runs({}).runs) {
      Run& run = all.emplace_back(ledger.run(summary.choreography, summary.id, now).run);
      INFO(summary.choreography, " ", summary.id);
      REQUIRE(run.summary == summary);
      ++counted[{summary.choreography, summary.status, summary.findings}];
      std::ranges::for_each(run.messages, forgetArrival);
      for (Step& step : run.steps) {
        for (Emitted& emitted : step.emitted) forgetArrival(emitted.message);
      }
    }
    REQUIRE(ledger.catalogue().tallies == counted);
    return all;
  }

  testing::TemporaryFolder folder;
  Ledger ledger;
};

TEST_CASE("any order and any repeats of observations give the same runs") {
  std::uint32_t findings = 0;
  testing::forSeeds(150, [&](Random& random) {
    const std::vector<Trail> observations = someObservations(random);
    Books atOnce, inPieces, declaredLate;
    atOnce.ledger.deploy(declarations());
    atOnce.ledger.record(observations, now);
    const std::vector<Run> expected = atOnce.runs();
    for (const Run& run : expected) findings |= run.summary.findings;

    inPieces.ledger.deploy(declarations());
    inPieces.recordInPieces(observations, random, epoch);
    inPieces.settle(now);
    REQUIRE(inPieces.runs() == expected);

    declaredLate.ledger.deploy({declarations().back()});
    declaredLate.ledger.record(observations, epoch);
    declaredLate.ledger.deploy(declarations());
    declaredLate.settle(now);
    REQUIRE(declaredLate.runs() == expected);
  });
  if (std::getenv("SKALD_SEED") != nullptr) return;
  CHECK((findings | bitOf(FindingKind::Truncated)) == (1U << findingNames.size()) - 1);
}

TEST_CASE("a filtered list, page by page, is the whole list without the others") {
  testing::forSeeds(30, [](Random& random) {
    Books books;
    books.ledger.deploy(declarations());
    books.ledger.record(someObservations(random), now);
    for (const RunFilter& filter : {RunFilter{}, RunFilter{"First"}, RunFilter{"", RunStatus::Overdue},
                                    RunFilter{"", std::nullopt, bitOf(FindingKind::MissingEvidence)}}) {
      std::vector<RunSummary> expected = books.ledger.runs({}).runs, paged;
      std::erase_if(expected, [&](const RunSummary& run) {
        return !filter.admits({run.choreography, run.status, run.findings});
      });
      for (RunQuery query{.filter = filter, .limit = 2};; query.after = positionOf(paged.back())) {
        const RunPage page = books.ledger.runs(query);
        paged.insert(paged.end(), page.runs.begin(), page.runs.end());
        if (!page.hasMore) break;
      }
      CHECK(paged == expected);
    }
  });
}

TEST_CASE("the index stays true while old messages are dropped") {
  testing::forSeeds(60, [](Random& random) {
    Books books{{.keep = std::chrono::hours{1}, .messages = 6}};
    books.ledger.deploy(declarations());
    books.recordInPieces(someObservations(random), random, now);
    std::set<std::string> kept;
    for (const Run& run : books.runs()) {
      for (const RunMessage& message : run.messages) kept.insert(message.trail.id);
    }
    CHECK(kept.size() <= 6);
    books.settle(now + std::chrono::hours{1});
    CHECK(books.runs().empty());
  });
}

}  // namespace
}  // namespace skald::choreography
