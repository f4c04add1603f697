#include <fmt/format.h>

#include <filesystem>
#include <memory>

#include "compiler/lower/lower.hpp"
#include "runtime/core/limits.hpp"
#include "runtime/core/program_file.hpp"
#include "runtime/server/serve.hpp"
#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/files.hpp"
#include "tools/cli/support/sources.hpp"

namespace skald::cli {
namespace {

constexpr std::size_t maxBytecodeBytes = 256 * limits::mebibyte;

/// By its name too, so that a file with a damaged signature is not reported as bad source.
bool isBytecodeFile(const std::string& path) {
  if (path.ends_with(".skb")) return true;
  if (!std::filesystem::is_regular_file(path)) return false;
  std::string start;
  return InputFile{path}.readMore(start) && hasBytecodeSignature(start);
}

std::vector<Program> loadBytecode(const std::string& path) {
  auto programs = decodePrograms(readFile(path, maxBytecodeBytes));
  if (!programs) throw Refused{{programs.problem().code, fmt::format("{}: {}", path, programs.problem().message)}};
  return std::move(programs).value();
}

}  // namespace

Exit run(const RunOptions& options) {
  server::ServeOptions serving{.data = options.data, .listen = options.listen};
  if (!options.config.empty()) serving.config = loadConfig(options.config).value();
  const auto host = [&](std::vector<Program> programs) {
    for (Program& program : programs) serving.programs.push_back(std::make_shared<const Program>(std::move(program)));
  };
  std::vector<std::string> sources;
  for (const std::string& path : options.paths) {
    if (isBytecodeFile(path)) {
      host(loadBytecode(path));
    } else {
      sources.push_back(path);
    }
  }
  if (!sources.empty()) host(compiler::lower(compileOrRefuse(sources)).value());
  if (serving.programs.empty()) throw Refused{{"unknown_saga", "the source declares no saga"}};
  server::serve(std::move(serving)).value();
  return Exit::Success;
}

}  // namespace skald::cli
