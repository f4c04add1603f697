#include "tools/cli/support/programs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "compiler/choreography/declare.hpp"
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

Deployable loadBytecode(const std::string& path) {
  const auto valueOf = [&](auto result) {
    if (!result) throw Refused{{result.problem().code, fmt::format("{}: {}", path, result.problem().message)}};
    return std::move(result).value();
  };
  std::string attachment;
  Deployable loaded{valueOf(decodePrograms(readFile(path, maxBytecodeBytes), &attachment))};
  if (!attachment.empty()) loaded.choreographies = valueOf(choreography::decodeDeclarations(attachment));
  return loaded;
}

Deployable lowerAll(const compiler::Compilation& compilation) {
  return {compiler::lower(compilation).value(), compiler::declareAll(compilation).value()};
}

Deployable needingSomething(Deployable deployable) {
  if (!deployable.programs.empty() || !deployable.choreographies.empty()) return deployable;
  throw Refused{{"unknown_saga", "the source declares no saga"}};
}

}  // namespace

Deployable loadDeployable(const std::vector<std::string>& paths, const compiler::FileReader& reader) {
  Deployable all;
  std::vector<std::string> sources;
  const auto add = [&](Deployable more) {
    std::ranges::move(more.programs, std::back_inserter(all.programs));
    for (choreography::Declaration& one : more.choreographies) {
      const auto same = std::ranges::find(all.choreographies, one.name, &choreography::Declaration::name);
      if (same == all.choreographies.end()) {
        all.choreographies.push_back(std::move(one));
      } else if (*same != one) {
        throw Refused{
            {"invalid_program", fmt::format("two of the files declare the choreography {}, and differ", one.name)}};
      }
    }
  };
  for (const std::string& path : paths) isBytecodeFile(path) ? add(loadBytecode(path)) : sources.push_back(path);
  if (!sources.empty()) add(lowerAll(compileOrRefuse(sources, reader)));
  return needingSomething(std::move(all));
}

Deployable deployableOf(const compiler::Compilation& compilation) { return needingSomething(lowerAll(compilation)); }

std::string encodeBytecode(const Deployable& deployable) {
  const choreography::Declarations& attached = deployable.choreographies;
  return encodePrograms(deployable.programs, attached.empty() ? "" : choreography::encodeDeclarations(attached));
}

}  // namespace skald::cli
