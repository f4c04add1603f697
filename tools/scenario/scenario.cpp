#include "tools/scenario/scenario.hpp"

#include <map>

#include "runtime/core/require.hpp"
#include "runtime/core/unicode.hpp"
#include "tools/scenario/test_run.hpp"
#include "tools/scenario/text.hpp"

namespace skald::scenario {
namespace {

std::optional<TestFailure> runTest(const Suite& suite, const model::Test& test, const Options& options,
                                   Coverage* coverage) {
  const TestStore store = options.makeStore ? options.makeStore() : TestStore{};
  const auto simulation = Simulation::make(suite.programs(), {.trace = coverage != nullptr,
                                                              .restartAlways = options.restartAlways,
                                                              .store = store.store.get(),
                                                              .awaitStore = store.await});
  if (!simulation) {
    const Location location = locationOf(suite.sources(), test.span);
    return TestFailure{location, std::string{suite.sources()[test.span.file].line(location.line)},
                       "the sagas of this file cannot run together: " + simulation.problem().message};
  }
  std::optional<TestFailure> failure = TestRun{suite, **simulation, coverage}.run(test);
  if (coverage != nullptr) coverage->record(suite, (*simulation)->trace());
  return failure;
}

}  // namespace

Result<Report> runTests(const compiler::Compilation& compilation, const Options& options) {
  require(compilation.ok(), "only a compilation without errors is tested");
  require(!options.coverage || !options.makeStore, "coverage forks the memory store");
  Report report;
  const std::string filter = lowerCase(options.filter);
  std::map<compiler::FileId, std::vector<const model::Test*>> testsByFile;
  for (const model::Test& test : compilation.model.tests) testsByFile[test.span.file].push_back(&test);

  HostedSagas hosted{compilation, options.restartAlways, options.substitute};
  Coverage coverage{compilation};
  for (const model::File& file : compilation.model.files) {
    const std::vector<const model::Test*>& tests = testsByFile[file.source];
    if (!file.requested || (tests.empty() && !options.coverage)) continue;
    const Result<std::vector<const HostedSaga*>> sagas = hosted.of(file);
    if (!sagas) return sagas.problem();
    const Suite suite{compilation, *sagas, tests};
    if (options.coverage) coverage.include(suite, *sagas, file.source);
    for (const model::Test* test : tests) {
      if (lowerCase(test->name).find(filter) == std::string::npos) {
        ++report.filteredOut;
        continue;
      }
      report.tests.push_back({test->name, locationOf(compilation.sources, test->span),
                              runTest(suite, *test, options, options.coverage ? &coverage : nullptr)});
    }
  }
  if (options.coverage) report.coverage = coverage.report();
  return report;
}

}  // namespace skald::scenario
