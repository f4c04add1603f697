#include "compiler/flow/check_flow.hpp"

#include <fmt/format.h>

#include <iterator>

#include "compiler/diagnostics/wording.hpp"
#include "compiler/flow/checks.hpp"

namespace skald::compiler {

std::string flow::listMessages(const Shape& shape, const std::vector<MessageId>& messages,
                               std::string_view conjunction) {
  std::vector<std::string> names;
  names.reserve(messages.size());
  for (const MessageId message : messages) names.push_back(fmt::format("`{}`", shape.nameOf(message)));
  return listOf(names, conjunction);
}

namespace {

Diagnostics flowDiagnosticsOf(const model::Model& model, const model::Saga& saga) {
  Diagnostics diagnostics;
  const flow::Shape shape{model, saga};
  flow::checkHandlers(shape, diagnostics);
  flow::FlowGraph graph{shape, flow::Doubt::Suspect};
  if (!graph.solve()) {
    diagnostics.push_back(
        {.code = Code::LimitExceeded,
         .span = saga.span,
         .message = fmt::format("`{}` has too many states, calls and handlers to be checked", saga.name),
         .help = "move parts of it into child sagas"});
    return diagnostics;
  }
  flow::Paths paths{graph};
  flow::checkFacts(graph, paths, diagnostics);
  flow::checkLoops(graph, paths, diagnostics);
  flow::checkStates(graph, paths, diagnostics);
  return diagnostics;
}

}  // namespace

void checkFlow(const model::Model& model, Diagnostics& diagnostics) {
  for (const model::Saga& saga : model.sagas)
    std::ranges::move(flowDiagnosticsOf(model, saga), std::back_inserter(diagnostics));
}

}  // namespace skald::compiler
