#include "tools/cli/support/programs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "compiler/lower/lower.hpp"
#include "runtime/core/limits.hpp"
#include "runtime/core/program_file.hpp"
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

std::vector<Program> loadPrograms(const std::vector<std::string>& paths, const compiler::FileReader& reader) {
  std::vector<Program> programs;
  std::vector<std::string> sources;
  const auto add = [&](std::vector<Program> more) { std::ranges::move(more, std::back_inserter(programs)); };
  for (const std::string& path : paths) isBytecodeFile(path) ? add(loadBytecode(path)) : sources.push_back(path);
  if (!sources.empty()) add(compiler::lower(compileOrRefuse(sources, reader)).value());
  if (programs.empty()) throw Refused{{"unknown_saga", "the source declares no saga"}};
  return programs;
}

}  // namespace skald::cli
