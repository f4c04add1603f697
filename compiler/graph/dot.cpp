#include <fmt/format.h>

#include "compiler/graph/diagram.hpp"

namespace skald::compiler::graph {
namespace {

/// For an HTML-like label, in which a backslash can still start an escape such as `\N`.
std::string dotText(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    switch (byte) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\\': escaped += "\\\\"; break;
      default: escaped += byte;
    }
  }
  return escaped;
}

std::string dotLines(const std::vector<std::string>& lines, std::string_view separator) {
  std::string text;
  for (const std::string& line : lines) text += fmt::format("{}{}", text.empty() ? "" : separator, dotText(line));
  return text;
}

std::string_view dotShape(Look look) {
  switch (look) {
    case Look::Start: return "shape=circle, style=filled, width=0.2, height=0.2";
    case Look::Choice: return "shape=diamond, style=filled, margin=0.03";
    case Look::Manual: return "shape=hexagon, style=filled, margin=0.03";
    case Look::Success: return "peripheries=2";
    case Look::Failure: return "penwidth=2.5";
    case Look::Undo: return "shape=note, style=filled";
    case Look::AnyState: return "style=\"rounded,filled,dashed\"";
    default: return "penwidth=1.2";
  }
}

std::string dotLabel(const Box& box) {
  if (box.title.empty()) return "\"\"";
  const std::string title = fmt::format("<{0}>{1}</{0}>", box.look == Look::AnyState ? 'i' : 'b', dotText(box.title));
  if (box.lines.empty()) return fmt::format("<{}>", title);
  return fmt::format("<{}<br/><font point-size=\"10\">{}</font>>", title, dotLines(box.lines, "<br/>"));
}

void writeDotBox(const Diagram& diagram, const Box& box, std::size_t depth, std::string& out) {
  const std::string indent(2 * depth, ' ');
  const Colours colours = coloursOf(box.look);
  if (box.look != Look::Group) {
    out += fmt::format("{}{} [label={}, {}, fillcolor=\"{}\", color=\"{}\"];\n", indent, box.id, dotLabel(box),
                       dotShape(box.look), colours.fill, colours.line);
    return;
  }
  out += fmt::format("{}subgraph cluster_{} {{\n", indent, box.id);
  out += fmt::format(
      "{}  graph [label={}, labeljust=l, margin=14, style=\"rounded,filled\", fillcolor=\"{}\", color=\"{}\"];\n",
      indent, dotLabel(box), depth == 1 ? "#ffffff" : colours.fill, colours.line);
  for (const std::size_t inner : box.inside) writeDotBox(diagram, diagram.boxes[inner], depth + 1, out);
  out += indent + "}\n";
}

void writeDotArrow(const Diagram& diagram, const Arrow& arrow, std::string& out) {
  const Box& to = diagram.boxes[arrow.to];
  std::string attributes = fmt::format("color=\"{}\"", colourOf(arrow.stroke));
  if (!arrow.lines.empty()) attributes += fmt::format(", label=< {} >", dotLines(arrow.lines, " <br/> "));
  if (arrow.stroke == Stroke::Timeout || arrow.stroke == Stroke::UndoFailed) attributes += ", style=dashed";
  if (arrow.stroke == Stroke::Rollback) attributes += ", penwidth=1.8";
  if (diagram.boxes[arrow.from].look == Look::Start) attributes += ", minlen=2";
  // The way to success is kept straight.
  if (arrow.stroke == Stroke::Plain && (to.look == Look::State || to.look == Look::Success)) attributes += ", weight=4";
  out += fmt::format("  {} -> {} [{}];\n", diagram.boxes[arrow.from].id, to.id, attributes);
}

}  // namespace

std::string writeDot(std::span<const Diagram> diagrams) {
  std::string out =
      "digraph sagas {\n"
      "  graph [fontname=\"Helvetica\", fontsize=13, nodesep=0.35, ranksep=0.4, newrank=true];\n"
      "  node [fontname=\"Helvetica\", fontsize=12, shape=box, style=\"rounded,filled\", margin=\"0.16,0.08\"];\n"
      "  edge [fontname=\"Helvetica\", fontsize=10, arrowsize=0.7];\n";
  for (const Diagram& diagram : diagrams) {
    writeDotBox(diagram, diagram.boxes.front(), 1, out);
    for (const Arrow& arrow : diagram.arrows) writeDotArrow(diagram, arrow, out);
  }
  return out + "}\n";
}

}  // namespace skald::compiler::graph
