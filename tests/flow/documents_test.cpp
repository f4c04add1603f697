// The tables and diagrams of each saga file in documents/ lie beside it. SKALD_REFRESH=1 rewrites them; read the diff.

#include <cstdlib>
#include <fstream>

#include "compiler/graph/render_graph.hpp"
#include "compiler/table/render_table.hpp"
#include "tests/flow/support.hpp"

namespace skald::compiler::testing {
namespace {

void checkDocument(const std::string& file, const std::string& actual) {
  if (std::getenv("SKALD_REFRESH") != nullptr) std::ofstream{documentsFolder + file} << actual;
  CHECK_MESSAGE(actual == DiskReader{}.read(documentsFolder + file).value(), file);
}

}  // namespace

TEST_CASE("tables and diagrams are as recorded") {
  for (const std::string name : {"booking", "odd_names"}) {
    const Documented documented{name};
    checkDocument(name + ".md", table::renderTables(documented.tables, table::Format::Markdown));
    checkDocument(name + ".csv", table::renderTables(documented.tables, table::Format::Csv));
    checkDocument(name + ".json", table::renderTables(documented.tables, table::Format::Json));
    const Compilation& source = documented.compilation;
    checkDocument(name + ".mmd",
                  graph::renderGraph(source.model, source.sources, documented.sagas, graph::Format::Mermaid));
    checkDocument(name + ".dot",
                  graph::renderGraph(source.model, source.sources, documented.sagas, graph::Format::Dot));
  }
}

}  // namespace skald::compiler::testing
