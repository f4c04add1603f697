#include "compiler/compile.hpp"

#include <algorithm>
#include <tuple>

#include "compiler/analyse.hpp"
#include "compiler/choreography/check_choreography.hpp"
#include "compiler/flow/check_flow.hpp"
#include "compiler/semantic/loader.hpp"

namespace skald::compiler {
namespace {

void sortAndDropRepeats(Diagnostics& diagnostics) {
  const auto key = [](const Diagnostic& one) { return std::tie(one.span, one.code, one.message); };
  std::ranges::sort(diagnostics, {}, key);
  const auto repeats = std::ranges::unique(diagnostics, {}, key);
  diagnostics.erase(repeats.begin(), repeats.end());
}

}  // namespace

Compilation compile(const std::vector<std::string>& paths, const FileReader& reader) {
  Compilation compilation;
  const std::vector<semantic::Unit> units = semantic::load(paths, reader, compilation.sources, compilation.diagnostics);
  compilation.model = semantic::check(units, compilation.sources, compilation.diagnostics);
  finishChecks(compilation);
  return compilation;
}

Analysis analyse(const std::vector<std::string>& paths, const FileReader& reader) {
  Analysis analysis;
  analysis.units = semantic::load(paths, reader, analysis.sources, analysis.diagnostics);
  analysis.model = semantic::check(analysis.units, analysis.sources, analysis.diagnostics, &analysis.names);
  return analysis;
}

void finishChecks(Compilation& compilation) {
  if (compilation.ok()) {
    checkFlow(compilation.model, compilation.diagnostics);
    for (const model::Choreography& one : compilation.model.choreographies) {
      checkChoreographyFlow(compilation.model, one, compilation.diagnostics);
    }
  }
  sortAndDropRepeats(compilation.diagnostics);
}

Compilation compileText(std::string text, const std::string& path) {
  MemoryReader reader;
  reader.put(path, std::move(text));
  return compile({path}, reader);
}

}  // namespace skald::compiler
