#include <fmt/format.h>

#include "compiler/graph/render_graph.hpp"
#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/sources.hpp"

namespace skald::cli {

Exit graph(const GraphOptions& options) {
  using compiler::graph::Format;
  const compiler::Compilation compilation = compileOrRefuse({options.path});
  fmt::print(
      "{}", compiler::graph::renderGraph(compilation.model, compilation.sources, selectSagas(compilation, options.saga),
                                         options.format == "dot" ? Format::Dot : Format::Mermaid));
  return Exit::Success;
}

}  // namespace skald::cli
