#include <fmt/format.h>

#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/sources.hpp"
#include "tools/cli/support/terminal.hpp"

namespace skald::cli {

Exit check(const CheckOptions& options) {
  const compiler::Compilation compilation = compiler::compile(options.paths);
  if (options.json) {
    printDocument(compiler::renderJson(compilation.diagnostics, compilation.sources));
    return exitOf(compilation.ok());
  }
  printDiagnostics(compilation);
  if (compilation.diagnostics.empty()) {
    const auto files = std::ranges::count(compilation.model.files, true, &compiler::model::File::requested);
    const std::size_t sagas = compilation.model.sagas.size();
    const std::size_t choreographies = compilation.model.choreographies.size();
    fmt::print("{} {}{} {} checked\n", paint("ok:", Tone::Good), counted(static_cast<std::size_t>(files), "file"),
               sagas > 0 && choreographies > 0 ? "," : " and", countWorkflows(sagas, choreographies));
  } else {
    fmt::print(stderr, "Found {}. `skald explain {}` says more.\n", countDiagnostics(compilation.diagnostics),
               compiler::infoOf(compilation.diagnostics.front().code).id);
  }
  return exitOf(compilation.ok());
}

}  // namespace skald::cli
