#include <fmt/format.h>

#include "compiler/bpmn/render_bpmn.hpp"
#include "compiler/graph/render_graph.hpp"
#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/sources.hpp"

namespace skald::cli {

Exit graph(const GraphOptions& options) {
  using compiler::graph::Format;
  const compiler::Compilation compilation = compileOrRefuse({options.path});
  const auto [sagas, choreographies] = selectWorkflows(compilation, options.saga, options.choreography);
  if (options.format == "bpmn") {
    fmt::print("{}", compiler::bpmn::renderBpmn(compilation.model, compilation.sources, sagas, choreographies).value());
    return Exit::Success;
  }
  fmt::print("{}",
             compiler::graph::renderGraph(compilation.model, compilation.sources, sagas,
                                          options.format == "dot" ? Format::Dot : Format::Mermaid, choreographies));
  return Exit::Success;
}

}  // namespace skald::cli
