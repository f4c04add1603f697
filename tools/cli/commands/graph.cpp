#include <fmt/format.h>

#include "compiler/bpmn/render_bpmn.hpp"
#include "compiler/graph/render_graph.hpp"
#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/sources.hpp"

namespace skald::cli {

Exit graph(const GraphOptions& options) {
  using compiler::graph::Format;
  const compiler::Compilation compilation = compileOrRefuse({options.path});
  if (options.format == "bpmn") {
    const auto sagas = selectSagas(compilation, options.saga);
    fmt::print("{}", compiler::bpmn::renderBpmn(compilation.model, compilation.sources, sagas, {}).value());
    return Exit::Success;
  }
  fmt::print(
      "{}", compiler::graph::renderGraph(compilation.model, compilation.sources, selectSagas(compilation, options.saga),
                                         options.format == "dot" ? Format::Dot : Format::Mermaid));
  return Exit::Success;
}

}  // namespace skald::cli
