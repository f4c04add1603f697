#include "tools/verify/report/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <map>
#include <ranges>

#include "tools/scenario/scenario.hpp"
#include "tools/scenario/text.hpp"
#include "tools/verify/report/remarks.hpp"
#include "tools/verify/report/story.hpp"

namespace skald::verify {
namespace {

class Verifier {
 public:
  Verifier(const compiler::Compilation& compilation, const Options& options, const compiler::FileReader& reader)
      : compilation_{compilation}, options_{options}, reader_{reader} {}

  /// Importers go first, so that a child in a file of its own is searched with its parent.
  Report run(const std::vector<model::SagaId>& sagas) {
    std::vector<SagaReport> reports;
    for (const model::File& file : std::views::reverse(compilation_.model.files)) {
      std::vector<SagaReport> more = searchFile(file, sagas);
      reports.insert(reports.begin(), std::move_iterator{more.begin()}, std::move_iterator{more.end()});
    }
    return {options_.bounds, std::move(reports)};
  }

 private:
  std::vector<SagaReport> searchFile(const model::File& file, const std::vector<model::SagaId>& sagas) {
    std::vector<std::string> wanted;
    for (const model::SagaId id : sagas) {
      const model::Saga& saga = compilation_.model.sagas[id];
      if (saga.span.file == file.source && !searched_.contains(&saga)) wanted.push_back(saga.name);
    }
    if (wanted.empty()) return {};
    visible_ = hosted_.of(file).value();
    std::vector<Member> members;
    members.reserve(visible_.size());
    for (const scenario::HostedSaga* saga : visible_) members.push_back({&saga->plan, saga->program});
    std::vector<SagaReport> reports;
    for (const Cast& cast : castsFor(compilation_.model, wanted, members)) {
      for (const Member& member : cast.members) searched_.insert(member.plan->saga);
      reports.push_back(search(cast, file));
      if (reports.back().violation) continue;
      for (const Member& member : cast.members) searchMigrations(cast, *member.program, file, reports);
    }
    return reports;
  }

  /// From each lower version that the compilation has, in whichever file.
  void searchMigrations(Cast cast, const Program& newest, const model::File& file, std::vector<SagaReport>& reports) {
    std::map<std::uint32_t, Member> lower;
    for (const model::File& other : compilation_.model.files) {
      const auto isLower = [&](model::SagaId id) {
        return compilation_.model.sagas[id].name == newest.saga &&
               compilation_.model.sagas[id].version < newest.version;
      };
      if (std::ranges::none_of(other.sagas, isLower)) continue;
      for (const scenario::HostedSaga* saga : hosted_.of(other).value()) {
        if (isLower(saga->id)) lower.try_emplace(saga->program->version, Member{&saga->plan, saga->program});
      }
    }
    cast.migrates = true;
    for (const auto& [version, from] : std::views::reverse(lower)) {
      cast.older.insert(cast.older.begin(), from);
      reports.push_back(search(cast, file));
    }
  }

  /// For a test in `file` that needs the older versions.
  [[nodiscard]] std::string importsFor(const Cast& cast, const model::File& file) const {
    const auto pathOf = [&](compiler::FileId id) {
      return std::filesystem::absolute(compilation_.sources[id].path()).lexically_normal();
    };
    std::string lines;
    for (const Member& member : cast.older) {
      const model::Saga& saga = *member.plan->saga;
      if (std::ranges::count(file.sagas, compilation_.model.sagas.idOf(saga)) > 0) continue;
      lines += fmt::format(
          "import {}\n\n",
          stringLiteral(pathOf(saga.span.file).lexically_relative(pathOf(file.source).parent_path()).string()));
    }
    return lines;
  }

  SagaReport search(const Cast& cast, const model::File& home) {
    const compiler::SourceFile& file = compilation_.sources[home.source];
    const System system{compilation_, cast, options_.bounds};
    const Exploration found = explore(system, {}, options_.means);
    const Member& lead = cast.members.front();
    SagaReport report{.saga = cast.lead,
                      .version = lead.program->version,
                      .location = scenario::locationOf(compilation_.sources, lead.plan->saga->span),
                      .testFile = file.path(),
                      .states = found.progress.states,
                      .steps = found.progress.steps,
                      .depth = found.progress.depth};
    for (const Member& member : cast.members) {
      if (member.program->saga != cast.lead) report.companions.push_back(member.program->saga);
    }
    if (const Program* old = system.migratesFrom())
      report.migratedFrom = fmt::format("{} version {}", old->saga, old->version);
    if (found.counterexample) {
      report.violation =
          tell(system, *found.counterexample, freeTestName(cast.lead, found.counterexample->finding.flaw));
      report.violation->test.insert(0, importsFor(cast, home));
      report.doubt = doubtAbout(*report.violation, file);
      report.verdict = report.doubt.empty() ? Verdict::Violated : Verdict::Unconfirmed;
      return report;
    }
    report.verdict = found.exhausted ? Verdict::Exhausted : found.started ? Verdict::Clean : Verdict::NeverStarted;
    report.boundsMet.assign(found.sightings.boundsMet.begin(), found.sightings.boundsMet.end());
    report.values = valuesUsedIn(system);
    if (cast.migrates) return report;
    for (const Member& member : cast.members) addWarnings(member, found, report);
    return report;
  }

  void addWarnings(const Member& member, const Exploration& found, SagaReport& report) const {
    const auto file = std::ranges::find(compilation_.model.files, member.plan->saga->span.file, &model::File::source);
    const bool isLibrary = !file->requested && compilation_.sources[file->source].path().starts_with("std.");
    if (isLibrary && member.program->saga != report.saga) return;
    const scenario::HostedSaga& saga = **std::ranges::find(visible_, member.program, &scenario::HostedSaga::program);
    std::ranges::move(warningsAbout(compilation_, saga, found.sightings, report.verdict == Verdict::Clean),
                      std::back_inserter(report.warnings));
  }

  [[nodiscard]] std::string freeTestName(const std::string& saga, model::Flaw flaw) const {
    const std::string base = fmt::format("{} has no {}", saga, model::flawNames.at(static_cast<std::size_t>(flaw)));
    std::string name = base;
    for (int number = 2; std::ranges::count(compilation_.model.tests, name, &model::Test::name) > 0; ++number) {
      name = fmt::format("{} ({})", base, number);
    }
    return name;
  }

  /// Empty if the test, added to the file as a user would, fails for the reason given.
  [[nodiscard]] std::string doubtAbout(const Violation& violation, const compiler::SourceFile& file) const {
    compiler::MemoryReader withTest{&reader_};
    withTest.put(file.path(), file.text() + '\n' + violation.test);
    const compiler::Compilation again = compiler::compile({file.path()}, withTest);
    const auto error = std::ranges::find(again.diagnostics, compiler::Severity::Error, &compiler::Diagnostic::severity);
    if (error != again.diagnostics.end()) return "its test does not compile: " + error->message;
    const scenario::Report report = scenario::runTests(again, {.filter = violation.testName}).value();
    const auto& failure = report.tests.back().failure;
    if (!failure) return "its test passes";
    // The engine does not even host a version whose migration is unsafe, and says why.
    const std::string_view cause = std::string_view{failure->message}.substr(failure->message.find(':') + 1);
    const bool agrees =
        failure->message.starts_with("expected no " + violation.kind) || violation.message.ends_with(cause);
    return agrees ? "" : "its test fails otherwise: " + failure->message;
  }

  const compiler::Compilation& compilation_;
  const Options& options_;
  const compiler::FileReader& reader_;
  scenario::HostedSagas hosted_{compilation_, false};
  std::vector<const scenario::HostedSaga*> visible_;
  std::set<const model::Saga*> searched_;
};

}  // namespace

bool Report::has(Verdict verdict) const { return std::ranges::count(sagas, verdict, &SagaReport::verdict) > 0; }

bool Report::isClean() const {
  return std::ranges::all_of(sagas, [](const SagaReport& saga) { return saga.verdict == Verdict::Clean; });
}

Result<Report> verify(const compiler::Compilation& compilation, const std::vector<model::SagaId>& sagas,
                      const Options& options, const compiler::FileReader& reader) {
  try {
    return Verifier{compilation, options, reader}.run(sagas);
  } catch (const Refused& refusal) {
    return refusal.problem;
  }
}

}  // namespace skald::verify
