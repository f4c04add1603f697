#include "tools/cli/support/sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "tools/cli/support/terminal.hpp"

namespace skald::cli {
namespace {

bool isInRequestedFile(const compiler::model::Model& model, const compiler::model::Declared& declared) {
  return std::ranges::any_of(model.files,
                             [&](const auto& file) { return file.requested && file.source == declared.span.file; });
}

}  // namespace

compiler::Colour colourOf(std::FILE* stream) {
  return takesColour(stream) ? compiler::Colour::On : compiler::Colour::Off;
}

void printDiagnostics(const compiler::Compilation& compilation) {
  fmt::print(stderr, "{}", compiler::renderText(compilation.diagnostics, compilation.sources, colourOf(stderr)));
}

std::string countDiagnostics(const compiler::Diagnostics& diagnostics) {
  const auto errors = static_cast<std::size_t>(
      std::ranges::count(diagnostics, compiler::Severity::Error, &compiler::Diagnostic::severity));
  std::vector<std::string> parts;
  if (errors > 0) parts.push_back(counted(errors, "error"));
  if (errors < diagnostics.size()) parts.push_back(counted(diagnostics.size() - errors, "warning"));
  return fmt::to_string(fmt::join(parts, " and "));
}

compiler::Compilation compileOrRefuse(const std::vector<std::string>& paths, const compiler::FileReader& reader) {
  compiler::Compilation compilation = compiler::compile(paths, reader);
  printDiagnostics(compilation);
  if (!compilation.ok()) throw Refused{{"invalid_source", "found " + countDiagnostics(compilation.diagnostics)}};
  return compilation;
}

std::vector<compiler::model::SagaId> selectSagas(const compiler::Compilation& compilation, const std::string& name) {
  const compiler::model::Model& model = compilation.model;
  std::vector<compiler::model::SagaId> selected;
  std::set<std::string> names;
  for (const auto& saga : model.sagas) {
    names.insert(saga.name);
    if (name.empty() ? isInRequestedFile(model, saga) : saga.name == name) {
      selected.push_back(model.sagas.idOf(saga));
    }
  }
  if (!selected.empty()) return selected;
  const std::string lack = name.empty() ? "the source declares no saga" : fmt::format("no saga is called `{}`", name);
  const std::string hint = names.empty() ? "" : fmt::format("; --saga takes {}", fmt::join(names, ", "));
  throw Refused{{"unknown_saga", lack + hint}};
}

Choreographies selectChoreographies(const compiler::Compilation& compilation, const std::string& name) {
  const compiler::model::Model& model = compilation.model;
  Choreographies selected;
  std::set<std::string> names;
  for (const auto& one : model.choreographies) {
    names.insert(one.name);
    if (name.empty() ? isInRequestedFile(model, one) : one.name == name) selected.push_back(&one);
  }
  if (name.empty() || !selected.empty()) return selected;
  const std::string hint = names.empty() ? "" : fmt::format("; --choreography takes {}", fmt::join(names, ", "));
  throw Refused{{"unknown_choreography", fmt::format("no choreography is called `{}`{}", name, hint)}};
}

std::string countWorkflows(std::size_t sagas, std::size_t choreographies) {
  if (choreographies == 0) return counted(sagas, "saga");
  return fmt::format("{}{} choreograph{}", sagas == 0 ? "" : counted(sagas, "saga") + " and ", choreographies,
                     choreographies == 1 ? "y" : "ies");
}

Workflows selectWorkflows(const compiler::Compilation& compilation, const std::string& saga,
                          const std::string& choreography) {
  const compiler::model::Model& model = compilation.model;
  Workflows selected;
  if (saga.empty()) selected.choreographies = selectChoreographies(compilation, choreography);
  const bool hasSagas =
      std::ranges::any_of(model.sagas, [&](const auto& one) { return isInRequestedFile(model, one); });
  if (selected.choreographies.empty() || (choreography.empty() && hasSagas))
    selected.sagas = selectSagas(compilation, saga);
  return selected;
}

void protectSources(const compiler::Compilation& compilation, const std::string& path) {
  const auto isOutput = [&](const compiler::SourceFile& source) {
    std::error_code absent;
    return std::filesystem::equivalent(source.path(), path, absent);
  };
  if (path.ends_with(".saga") || std::ranges::any_of(compilation.sources, isOutput)) {
    throw Refused{{"output_is_source", fmt::format("{} names a source file; choose another output file", path)}};
  }
}

}  // namespace skald::cli
