#include <fmt/format.h>

#include "compiler/lower/lower.hpp"
#include "tests/chaos/world.hpp"
#include "tests/support/seeds.hpp"

namespace skald::chaos {
namespace {

const std::vector<ProgramPointer>& transferSagas() {
  static const auto programs = [] {
    const auto compilation = compiler::compile({SKALD_SOURCE_DIR "/tests/chaos/transfer.saga"});
    REQUIRE(compilation.ok());
    std::vector<ProgramPointer> lowered;
    for (Program& program : compiler::lower(compilation).value()) {
      lowered.push_back(std::make_shared<const Program>(std::move(program)));
    }
    return lowered;
  }();
  return programs;
}

std::string histories(const World& world) {
  std::string text;
  for (const auto& [serial, stored] : world.stored().instances) {
    text += fmt::format("\n{} {}", stored.row.address.saga, stored.row.address.key);
    for (const AuditRecord& record : stored.audit) {
      text += fmt::format("\n  {} {} {} {} -> {} ({}) {}", formatInstant(record.time), record.revision, record.message,
                          nameOf(record.outcome), record.to, nameOf(record.status), record.reason);
    }
  }
  return text;
}

/// SKALD_CHAOS_SEEDS=N runs longer.
void survive(int engines) {
  const char* wanted = std::getenv("SKALD_CHAOS_SEEDS");
  std::map<std::string, int> endings;
  testing::forSeeds(wanted != nullptr ? std::stoull(wanted) : 1500, [&](std::mt19937_64& random) {
    World world{transferSagas(), {.engines = engines}, random};
    world.run();
    const auto violations = violationsIn(world);
    if (!violations.empty()) FAIL(fmt::format("{}{}", fmt::join(violations, "\n"), histories(world)));
    for (const auto& [serial, stored] : world.stored().instances) ++endings[stored.row.state];
  });
  MESSAGE(fmt::format("transfers done: {}, cancelled: {}", endings["Done"], endings["Cancelled"]));
  // The faults must leave both ways open, or the run shows little.
  CHECK(endings["Done"] * 10 >= endings["Cancelled"]);
  CHECK(endings["Cancelled"] * 10 >= endings["Done"]);
}

}  // namespace

TEST_CASE("under faults one engine conserves money, ends every saga and keeps the audit trail whole") { survive(1); }
TEST_CASE("so do two engines on one store") { survive(2); }

TEST_CASE("the checks catch each planted bug") {
  for (int bug = 1; bug <= static_cast<int>(PlantedBug::StoreIgnoresStamps); ++bug) {
    CAPTURE(bug);
    bool caught = false;
    std::uint64_t seed = 0;
    while (seed < 2000 && !caught) {
      std::mt19937_64 random{++seed};
      World world{transferSagas(), {.engines = 2, .bug = static_cast<PlantedBug>(bug)}, random};
      world.run();
      caught = !violationsIn(world).empty();
    }
    CHECK(caught);
    MESSAGE("seeds tried: ", seed);
  }
}

}  // namespace skald::chaos
