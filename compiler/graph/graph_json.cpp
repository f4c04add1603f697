#include "compiler/graph/graph_json.hpp"

#include <array>
#include <nlohmann/json.hpp>

#include "compiler/graph/diagram.hpp"

namespace skald::compiler::graph {

std::string graphJson(const model::Model& model, const Sources& sources, model::SagaId saga) {
  using Json = nlohmann::ordered_json;
  constexpr std::array looks{"start", "state", "choice", "manual", "success", "failure", "undo", "any", "group"};
  constexpr std::array strokes{"move", "timeout", "rollback", "undoFailed"};
  const Diagram diagram = drawSaga(model, sources, saga, "");
  Json nodes = Json::array();
  for (const Box& box : diagram.boxes) {
    nodes.push_back({{"id", nodes.size()},
                     {"kind", looks.at(static_cast<std::size_t>(box.look))},
                     {"title", box.title},
                     {"lines", box.lines},
                     {"parent", nullptr}});
  }
  for (std::size_t group = 0; group < diagram.boxes.size(); ++group) {
    for (const std::size_t member : diagram.boxes[group].inside) nodes[member]["parent"] = group;
  }
  Json edges = Json::array();
  for (const Arrow& arrow : diagram.arrows) {
    edges.push_back({{"from", arrow.from},
                     {"to", arrow.to},
                     {"kind", strokes.at(static_cast<std::size_t>(arrow.stroke))},
                     {"lines", arrow.lines}});
  }
  return Json{{"nodes", std::move(nodes)}, {"edges", std::move(edges)}}.dump();
}

}  // namespace skald::compiler::graph
