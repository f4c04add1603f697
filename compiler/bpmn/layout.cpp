#include "compiler/bpmn/layout.hpp"

#include <algorithm>
#include <map>

#include "compiler/bpmn/grid.hpp"
#include "compiler/bpmn/wording.hpp"
#include "compiler/table/phrases.hpp"

namespace skald::compiler::bpmn {
namespace {

constexpr int poolMargin = 40;
/// The strip that holds the name of a pool, lane or sub-process.
constexpr int titleSize = 30;

/// By sub-process; the process itself comes first, and a sub-process before those in it.
using FiguresByScope = std::map<std::optional<ElementId>, std::vector<Figure>>;

void shortenNames(Process& process) {
  for (Element& element : process.elements) {
    const std::string name = shortened(element.name);
    if (element.isActivity()) continue;
    if (name != element.name) element.documentation = table::joinParts({element.name, element.documentation}, "\n");
    element.name = breakable(name);
  }
  for (Flow& flow : process.flows) flow.name = breakable(shortened(flow.name));
}

FiguresByScope gatherFigures(Process& process) {
  FiguresByScope scopes;
  std::vector<std::size_t> figureOf;
  for (Element& element : process.elements) {
    std::vector<Figure>& figures = scopes[element.parent];
    figureOf.push_back(element.host ? figureOf[element.host->index] : figures.size());
    if (element.host) figures[figureOf.back()].events.push_back(&element);
    if (!element.host && !element.isUndo) figures.push_back({&element});
  }
  // An activity's own flows come before those of its boundary events.
  for (const bool fromBoundary : {false, true}) {
    for (Flow& flow : process.flows) {
      const Element& source = process.elements[flow.from];
      if (source.host.has_value() != fromBoundary) continue;
      scopes[source.parent][figureOf[flow.from.index]].outlets.push_back({&flow, figureOf[flow.to.index]});
    }
  }
  return scopes;
}

void shift(auto& place, Point by) {
  place.x += by.x;
  place.y += by.y;
}

/// From places within each scope to places on the page.
void moveToPage(Process& process, Point corner) {
  const auto cornerOf = [&](const Element& element) {
    if (!element.parent) return corner;
    const Bounds& parent = process.elements[*element.parent].bounds;
    return Point{parent.x, parent.y + titleSize / 2};
  };
  for (Element& element : process.elements) {
    shift(element.bounds, cornerOf(element));
    if (element.label) shift(*element.label, cornerOf(element));
  }
  for (Flow& flow : process.flows) {
    const Point by = cornerOf(process.elements[flow.from]);
    for (Point& point : flow.route) shift(point, by);
    if (flow.label) shift(*flow.label, by);
  }
}

void layOutPool(Process& process, int top) {
  shortenNames(process);
  FiguresByScope scopes = gatherFigures(process);
  for (auto scope = scopes.rbegin(); scope != scopes.rend() && scope->first; ++scope) {
    const GridSize size = arrange(scope->second, process, 1);
    // Flows meet a sub-process at the height of its start event, its first element.
    const int axis = titleSize / 2 + scope->second.front().element->bounds.centre().y;
    process.elements[*scope->first].bounds = {0, -axis, size.width, size.laneHeights.front() + titleSize};
  }
  const GridSize size = arrange(scopes[std::nullopt], process, std::max<std::size_t>(process.lanes.size(), 1));
  const int titles = process.lanes.empty() ? titleSize : 2 * titleSize;
  moveToPage(process, {poolMargin + titles, top});
  process.bounds = {poolMargin, top, titles + size.width, 0};
  for (std::size_t lane = 0; lane < size.laneHeights.size(); ++lane) {
    const Bounds strip{poolMargin + titleSize, process.bounds.bottom(), titleSize + size.width, size.laneHeights[lane]};
    if (!process.lanes.empty()) process.lanes[lane].bounds = strip;
    process.bounds.height += strip.height;
  }
}

}  // namespace

void layOut(std::span<Process> processes) {
  int top = poolMargin;
  for (Process& process : processes) {
    layOutPool(process, top);
    top = process.bounds.bottom() + poolMargin;
  }
}

}  // namespace skald::compiler::bpmn
