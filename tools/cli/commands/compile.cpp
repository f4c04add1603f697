#include <fmt/format.h>

#include "compiler/lower/lower.hpp"
#include "runtime/core/program_file.hpp"
#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/files.hpp"
#include "tools/cli/support/sources.hpp"
#include "tools/cli/support/terminal.hpp"

namespace skald::cli {

Exit compile(const CompileOptions& options) {
  const compiler::Compilation compilation = compileOrRefuse(options.paths);
  protectSources(compilation, options.output);
  const std::vector<Program> programs = compiler::lower(compilation).value();
  if (programs.empty()) throw Refused{{"unknown_saga", "the source declares no saga"}};
  writeFile(options.output, encodePrograms(programs));
  fmt::print(stderr, "Wrote {} to {}\n", counted(programs.size(), "saga"), printable(options.output));
  return Exit::Success;
}

}  // namespace skald::cli
