#include <fmt/format.h>

#include "compiler/choreography/declare.hpp"
#include "compiler/choreography/documents.hpp"
#include "compiler/table/check_table.hpp"
#include "compiler/table/render_table.hpp"
#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/files.hpp"
#include "tools/cli/support/sources.hpp"
#include "tools/cli/support/terminal.hpp"

namespace skald::cli {
namespace {

compiler::table::Format tableFormat(const std::string& name) {
  using enum compiler::table::Format;
  if (name == "csv") return Csv;
  return name == "json" ? Json : Markdown;
}

}  // namespace

Exit table(const TableOptions& options) {
  const compiler::Compilation compilation = compileOrRefuse({options.path});
  std::vector<compiler::table::TransitionTable> tables;
  const Workflows selected = selectWorkflows(compilation, options.saga, options.choreography);
  tables.reserve(selected.sagas.size() + selected.choreographies.size());
  for (const auto saga : selected.sagas) {
    tables.push_back(compiler::table::buildTable(compilation.model, compilation.sources, saga));
  }
  for (const auto* one : selected.choreographies) {
    tables.push_back(compiler::tabulate(compiler::declare(compilation.model, *one)));
  }
  if (!options.check) {
    fmt::print("{}", compiler::table::renderTables(tables, tableFormat(options.format)));
    return Exit::Success;
  }
  const std::string& path = *options.check;
  const auto comparison = compiler::table::checkTable(tables, readFile(path, compiler::table::maxTableBytes));
  if (!comparison)
    throw Refused{{comparison.problem().code, fmt::format("{}: {}", path, comparison.problem().message)}};
  printDocument(compiler::table::renderComparison(*comparison, path));
  return exitOf(comparison->differences.empty());
}

}  // namespace skald::cli
