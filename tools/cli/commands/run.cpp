#include "runtime/core/program_file.hpp"
#include "runtime/server/serve.hpp"
#include "runtime/store/sqlite/sqlite_store.hpp"
#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/allocator.hpp"
#include "tools/cli/support/development.hpp"
#include "tools/cli/support/programs.hpp"

namespace skald::cli {

Exit run(const RunOptions& options) {
  server::ServeOptions serving{.data = options.data, .listen = options.listen};
  if (!options.config.empty()) serving.config = loadConfig(options.config).value();
  if (options.dev) {
    serveForDevelopment(options.paths, std::move(serving));
    return Exit::Success;
  }
  Deployable loaded = loadDeployable(options.paths);
  serving.programs = sharePrograms(std::move(loaded.programs));
  serving.choreographies = std::move(loaded.choreographies);
  stopCountingSqliteMemory();
  onLargePages([&] { server::serve(std::move(serving)).value(); });
  return Exit::Success;
}

}  // namespace skald::cli
