#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "runtime/core/migration/comparison.hpp"
#include "runtime/core/program_file.hpp"
#include "tools/cli/commands/version_commands.hpp"
#include "tools/cli/support/json.hpp"
#include "tools/cli/support/programs.hpp"
#include "tools/cli/support/terminal.hpp"

namespace skald::cli {
namespace {

constexpr std::array<std::string_view, 5> areaTitles{"States", "Data", "Transitions", "Timeouts", "Messages"};
constexpr std::array<std::string_view, 5> areaNames{"states", "data", "transitions", "timeouts", "messages"};
constexpr std::array<std::string_view, 3> changeNames{"added", "removed", "changed"};

/// Two versions of one saga, compared.
struct Difference {
  Difference(const Program& older, const Program& newer)
      : plan{older, newer},
        changes{listChanges(plan)},
        needsNewVersion{older.version == newer.version && older.fingerprint != newer.fingerprint &&
                        !sameCode(older, newer)} {}

  MigrationPlan plan;
  std::vector<Change> changes;
  bool needsNewVersion;

  [[nodiscard]] bool migrates() const { return plan.from.version < plan.to.version; }
  /// Whether a server that has the old version would take the new one.
  [[nodiscard]] bool deploys() const { return !needsNewVersion && (plan.block == nullptr || plan.hazards.empty()); }
};

std::map<std::string, Program> highestVersions(const std::string& path) {
  std::map<std::string, Program> highest;
  Deployable loaded = loadDeployable({path});
  if (loaded.programs.empty()) throw Refused{{"unknown_saga", "the source declares no saga"}};
  for (Program& program : loaded.programs) {
    Program& kept = highest[program.saga];
    if (program.version > kept.version) kept = std::move(program);
  }
  return highest;
}

void printChanges(const std::vector<Change>& changes) {
  const std::array<Cell, 3> signs{Cell{"+", Tone::Good}, Cell{"-", Tone::Bad}, Cell{"~", Tone::Doubtful}};
  std::array<Columns, areaTitles.size()> areas;
  Columns breaking;
  for (const Change& change : changes) {
    const Cell& sign = signs.at(static_cast<std::size_t>(change.kind));
    areas.at(static_cast<std::size_t>(change.area)).add({sign, {change.subject, Tone::Strong}, {change.detail}});
    if (change.breaks.empty()) continue;
    breaking.add({{change.breaks, Tone::Bad},
                  {change.subject, Tone::Strong},
                  {change.kind == Change::Kind::Removed ? "is gone" : change.detail}});
  }
  for (std::size_t area = 0; area < areas.size(); ++area) areas.at(area).printUnder(areaTitles.at(area));
  breaking.printUnder("Breaks");
  if (breaking.empty()) printDocument(changes.empty() ? "\nNo changes to list." : "\nNo change breaks a service.");
}

void printMigrationVerdict(const MigrationPlan& plan) {
  const bool safe = plan.hazards.empty();
  if (plan.block != nullptr) {
    fmt::print("\n`migrate from {}` is {}.\n", plan.from.version,
               safe ? paint("safe", Tone::Good) : paint("unsafe", Tone::Bad));
  } else {
    fmt::print("\nThere is no `migrate from {}` block. {}\n", plan.from.version,
               safe ? "Instances can migrate without one."
                    : "Instances cannot migrate without one, and will finish on their version.");
  }
  for (const Hazard& hazard : plan.hazards)
    printDocument(fmt::format("  {}\n    help: {}", hazard.message, hazard.help));
  if (plan.block == nullptr) printDocument(fmt::format("\nA block to start from:\n\n{}", proposeBlock(plan)));
}

void printDifference(const Difference& found) {
  const MigrationPlan& plan = found.plan;
  fmt::print("{}\n", paint(fmt::format("{}: version {} to {}", plan.to.saga, plan.from.version, plan.to.version),
                           Tone::Strong));
  printChanges(found.changes);
  if (found.migrates()) printMigrationVerdict(plan);
  if (found.needsNewVersion) {
    printDocument(fmt::format("\nA stored version cannot change: write `saga {} version {}`.", plan.to.saga,
                              plan.to.version + 1));
  }
}

std::string jsonList(const auto& items, const auto& write) {
  std::string list;
  for (const auto& item : items) list += (list.empty() ? "" : ",") + write(item);
  return '[' + list + ']';
}

std::string differenceAsJson(const Difference& found) {
  const MigrationPlan& plan = found.plan;
  const std::string changes = jsonList(found.changes, [](const Change& change) {
    return fmt::format(R"({{"area":"{}","change":"{}","subject":{},"detail":{},"breaks":{}}})",
                       areaNames.at(static_cast<std::size_t>(change.area)),
                       changeNames.at(static_cast<std::size_t>(change.kind)), jsonString(change.subject),
                       jsonString(change.detail), change.breaks.empty() ? "null" : jsonString(change.breaks));
  });
  const std::string hazards = jsonList(plan.hazards, [](const Hazard& hazard) {
    return fmt::format(R"({{"subject":{},"message":{},"help":{}}})", jsonString(hazard.subject),
                       jsonString(hazard.message), jsonString(hazard.help));
  });
  const std::string migration =
      fmt::format(R"({{"hasBlock":{},"safe":{},"hazards":{},"proposal":{}}})", plan.block != nullptr,
                  plan.hazards.empty(), hazards, plan.block != nullptr ? "null" : jsonString(proposeBlock(plan)));
  return fmt::format(R"({{"saga":{},"from":{},"to":{},"deployable":{},"changes":{},"migration":{}}})",
                     jsonString(plan.to.saga), plan.from.version, plan.to.version, found.deploys(), changes,
                     found.migrates() ? migration : "null");
}

void requireComparable(const Program& older, const Program& newer) {
  if (older.version > newer.version) {
    throw Refused{
        {"not_allowed", fmt::format("OLD has version {} of {} and NEW has version {}; give the older one first",
                                    older.version, older.saga, newer.version)}};
  }
  if (older.types[older.keyType].kind != newer.types[newer.keyType].kind) {
    throw Refused{
        {"invalid_program", fmt::format("the key `{}` of {} changes its type, which no version can; make it a new saga",
                                        newer.keyName, newer.saga)}};
  }
}

}  // namespace

Exit diff(const DiffOptions& options) {
  const auto before = highestVersions(options.older);
  const auto after = highestVersions(options.newer);
  std::vector<Difference> differences;
  for (const auto& [name, newer] : after) {
    const auto older = before.find(name);
    if (older == before.end() || (!options.saga.empty() && name != options.saga)) continue;
    requireComparable(older->second, newer);
    differences.emplace_back(older->second, newer);
  }
  if (differences.empty()) {
    throw Refused{{"unknown_saga", fmt::format("{} and {} have no saga {}in common", options.older, options.newer,
                                               options.saga.empty() ? "" : options.saga + " ")}};
  }
  if (options.json) {
    printDocument(fmt::format(R"({{"sagas":{}}})", jsonList(differences, differenceAsJson)));
  } else {
    for (const Difference& found : differences) {
      if (&found != differences.data()) fmt::print("\n");
      printDifference(found);
    }
  }
  return exitOf(std::ranges::all_of(differences, &Difference::deploys));
}

}  // namespace skald::cli
