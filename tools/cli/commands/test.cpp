#include <fmt/format.h>

#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/files.hpp"
#include "tools/cli/support/sources.hpp"
#include "tools/cli/support/terminal.hpp"
#include "tools/scenario/scenario.hpp"

namespace skald::cli {

Exit test(const TestOptions& options) {
  const compiler::Compilation compilation = compileOrRefuse(options.paths);
  if (!options.junit.empty()) protectSources(compilation, options.junit);
  const scenario::Report report =
      scenario::runTests(compilation, {.filter = options.filter, .coverage = options.coverage}).value();
  // A filter with a typing error must not look like a run that passed.
  if (report.tests.empty() && !options.filter.empty()) {
    throw Refused{{"no_tests", fmt::format("no test has `{}` in its name", options.filter)}};
  }
  if (!options.junit.empty()) writeFile(options.junit, scenario::renderJUnit(report));
  if (options.json) {
    printDocument(scenario::renderJson(report));
  } else {
    fmt::print("{}", scenario::renderText(report, colourOf(stdout)));
  }
  return exitOf(report.passed());
}

}  // namespace skald::cli
