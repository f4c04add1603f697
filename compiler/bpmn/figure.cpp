#include "compiler/bpmn/figure.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>
#include <utility>

#include "compiler/bpmn/wording.hpp"

namespace skald::compiler::bpmn {
namespace {

constexpr int eventSize = 36;
constexpr int gatewaySize = 50;
constexpr int textLineHeight = 15;
constexpr int labelGap = 6;
/// The room on an activity's lower side for one flow and its label.
constexpr int slotWidth = labelWidth + 2 * labelGap + 4;
constexpr int firstSlot = 28;

Bounds taskBounds(const std::string& name, int leastWidth) {
  const int width = std::max(leastWidth, 130);
  // The icon above and the markers below need room as well.
  const int height = std::max(80, (countLines(name, width - 14) * textLineHeight + 45) / 2 * 2);
  return {0, -height / 2, width, height};
}

class FigureShaper {
 public:
  FigureShaper(Figure& figure, Process& process) : figure_{figure}, element_{*figure.element}, process_{process} {}

  void shape() {
    for (const Outlet& outlet : figure_.outlets) {
      if (!figure_.straight && !outlet.leadsBack && !outlet.flow->isAside &&
          &process_.elements[outlet.flow->from] == &element_) {
        figure_.straight = outlet;
      } else {
        figure_.drops.push_back(outlet);
      }
    }
    groupDrops();
    if (element_.isActivity()) {
      shapeActivity();
    } else {
      shapeSymbol();
    }
    if (!figure_.straight) return;
    const int right = element_.bounds.right();
    figure_.straight->point = {right, 0};
    Flow& flow = *figure_.straight->flow;
    addLabel(flow.label, flow.name, {right + labelGap, -labelGap - labelFor(flow.name).height});
  }

 private:
  /// Those that lead back come first. Flows to one figure become neighbours, so that they cross no others to meet.
  void groupDrops() {
    std::map<std::size_t, std::size_t> ranks;
    for (const Outlet& drop : figure_.drops) ranks.emplace(drop.target, ranks.size());
    std::ranges::sort(figure_.drops, {},
                      [&](const Outlet& drop) { return std::tuple{!drop.leadsBack, ranks[drop.target], drop.flow}; });
  }

  void include(Bounds& part) {
    Bounds& extent = figure_.extent;
    const Point corner{std::min(extent.x, part.x), std::min(extent.y, part.y)};
    extent = {corner.x, corner.y, std::max(extent.right(), part.right()) - corner.x,
              std::max(extent.bottom(), part.bottom()) - corner.y};
    figure_.parts.push_back(&part);
  }

  void addLabel(std::optional<Bounds>& label, const std::string& text, Point corner) {
    if (text.empty()) return;
    label = labelFor(text);
    label->x = corner.x;
    label->y = corner.y;
    include(*label);
  }

  /// An event or gateway. The labels of its drops are placed with their rows.
  void shapeSymbol() {
    const int size = element_.isEvent() ? eventSize : gatewaySize;
    include(element_.bounds = {0, -size / 2, size, size});
    const Bounds label = labelFor(element_.name);
    const bool above = !figure_.drops.empty() || !element_.isEvent();
    addLabel(element_.label, element_.name,
             {(size - label.width) / 2, above ? -size / 2 - labelGap - label.height : size / 2 + labelGap});
    for (Outlet& drop : figure_.drops) {
      drop.point = {size / 2, size / 2};
      const int right = size / 2 + labelGap + labelFor(drop.flow->name).width;
      figure_.extent.width = std::max(figure_.extent.width, right - figure_.extent.x);
    }
  }

  /// Flows that lead back take the left slots, and on each side the outer flow turns first, so that none cross.
  void shapeActivity() {
    std::vector<Outlet>& drops = figure_.drops;
    const auto forward = std::span{std::ranges::partition_point(drops, &Outlet::leadsBack), drops.end()};
    const auto undo =
        std::ranges::find_if(figure_.events, [](const Element* event) { return event->undo.has_value(); });
    const int slots = static_cast<int>(drops.size()) + (undo != figure_.events.end() ? 1 : 0);
    const int leastWidth = 2 * firstSlot + (slots - 1) * slotWidth;
    Bounds& body = element_.bounds;
    body = element_.kind == Kind::SubProcess ? Bounds{0, body.y, std::max(body.width, leastWidth), body.height}
                                             : taskBounds(element_.name, leastWidth);
    include(body);
    int x = firstSlot;
    for (Outlet& drop : std::span{drops}.first(drops.size() - forward.size()))
      shapeSlot(drop, std::exchange(x, x + slotWidth));
    x = body.width - firstSlot;
    if (undo != figure_.events.end()) shapeUndo(**undo, std::exchange(x, x - slotWidth));
    for (Outlet& drop : forward) shapeSlot(drop, std::exchange(x, x - slotWidth));
  }

  void attach(Element& event, int x) {
    include(event.bounds = {x - eventSize / 2, element_.bounds.bottom() - eventSize / 2, eventSize, eventSize});
  }

  void shapeSlot(Outlet& drop, int x) {
    Element& source = process_.elements[drop.flow->from];
    if (source.host) attach(source, x);
    drop.point = {x, source.bounds.bottom()};
    const Point corner{x + labelGap, element_.bounds.bottom() + eventSize / 2 + 2};
    if (source.host) return addLabel(source.label, source.name, corner);
    addLabel(drop.flow->label, drop.flow->name, corner);
  }

  void shapeUndo(Element& event, int x) {
    attach(event, x);
    Element& handler = process_.elements[*event.undo];
    handler.bounds = taskBounds(handler.name, 0);
    handler.bounds.x = x + 36;
    handler.bounds.y = event.bounds.bottom() + 10;
    include(handler.bounds);
  }

  Figure& figure_;
  Element& element_;
  Process& process_;
};

}  // namespace

Bounds labelFor(const std::string& text) {
  const int lines = countLines(text, labelWidth);
  return {0, 0, lines > 1 ? labelWidth : std::min(widthOf(text), labelWidth), lines * (textLineHeight - 1)};
}

void shapeFigure(Figure& figure, Process& process) { FigureShaper{figure, process}.shape(); }

}  // namespace skald::compiler::bpmn
