// A flowchart and not a state diagram, as only a flowchart can style its arrows and the shapes of its boxes.

#include <fmt/format.h>

#include <map>

#include "compiler/graph/diagram.hpp"

namespace skald::compiler::graph {
namespace {

/// Whatever could be syntax, a directive, HTML, Markdown, mathematics or an icon becomes an entity code.
std::string mermaidText(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    const bool special = std::string_view{"\"#&<>`*_~%$\\|{}:;"}.find(byte) != std::string_view::npos;
    escaped += special ? fmt::format("#{};", static_cast<int>(byte)) : std::string(1, byte);
  }
  return escaped;
}

std::string mermaidLabel(std::string text, const std::vector<std::string>& lines) {
  for (const std::string& line : lines) text += fmt::format("{}{}", text.empty() ? "" : "<br/>", mermaidText(line));
  return fmt::format("\"{}\"", text.empty() ? " " : text);
}

struct MermaidLook {
  std::string_view name;
  std::string_view open;
  std::string_view close;
  std::string_view style;
};

MermaidLook mermaidLook(Look look) {
  switch (look) {
    case Look::Start: return {"start", "((", "))"};
    case Look::Choice: return {"choice", "{", "}"};
    case Look::Manual: return {"manual", "{{", "}}"};
    case Look::Success: return {"success", "([", "])", ",stroke-width:3px"};
    case Look::Failure: return {"failure", "([", "])", ",stroke-width:3px"};
    case Look::Undo: return {"undo", "[[", "]]"};
    case Look::AnyState: return {"anyState", "(", ")", ",stroke-dasharray:4 3"};
    case Look::Group: return {"group"};
    default: return {"waiting", "(", ")"};
  }
}

class MermaidWriter {
 public:
  void add(const Diagram& diagram) {
    addBox(diagram, diagram.boxes.front(), 1);
    for (const Arrow& arrow : diagram.arrows) {
      const bool dashed = arrow.stroke == Stroke::Timeout || arrow.stroke == Stroke::UndoFailed;
      out_ += fmt::format("  {} {}{} {}\n", diagram.boxes[arrow.from].id, dashed ? "-.->" : "-->",
                          arrow.lines.empty() ? "" : fmt::format("|{}|", mermaidLabel("", arrow.lines)),
                          diagram.boxes[arrow.to].id);
      if (arrow.stroke == Stroke::Rollback || arrow.stroke == Stroke::UndoFailed)
        coloured_[arrow.stroke].push_back(arrows_);
      ++arrows_;
    }
  }

  std::string finish() {
    for (const auto& [look, ids] : members_) {
      const MermaidLook drawn = mermaidLook(look);
      out_ += fmt::format("  classDef {} fill:{},stroke:{},color:#1f2937{}\n", drawn.name, coloursOf(look).fill,
                          coloursOf(look).line, drawn.style);
      out_ += fmt::format("  class {} {}\n", fmt::join(ids, ","), drawn.name);
    }
    for (const auto& [stroke, arrows] : coloured_) {
      out_ += fmt::format("  linkStyle {} stroke:{},stroke-width:2px\n", fmt::join(arrows, ","), colourOf(stroke));
    }
    return std::move(out_);
  }

 private:
  void addBox(const Diagram& diagram, const Box& box, std::size_t depth) {
    const std::string indent(2 * depth, ' ');
    const std::string title = box.title.empty() ? ""
                                                : fmt::format("<{0}>{1}</{0}>", box.look == Look::AnyState ? 'i' : 'b',
                                                              mermaidText(box.title));
    members_[box.look].push_back(box.id);
    if (box.look != Look::Group) {
      const MermaidLook drawn = mermaidLook(box.look);
      out_ += fmt::format("{}{}{}{}{}\n", indent, box.id, drawn.open, mermaidLabel(title, box.lines), drawn.close);
      return;
    }
    out_ += fmt::format("{0}subgraph {1} [{2}]\n{0}  direction TB\n", indent, box.id, mermaidLabel(title, {}));
    for (const std::size_t inner : box.inside) addBox(diagram, diagram.boxes[inner], depth + 1);
    out_ += indent + "end\n";
  }

  std::string out_ = "flowchart TB\n";
  std::map<Look, std::vector<std::string>> members_;
  std::map<Stroke, std::vector<std::size_t>> coloured_;
  std::size_t arrows_ = 0;
};

}  // namespace

std::string writeMermaid(std::span<const Diagram> diagrams) {
  MermaidWriter writer;
  for (const Diagram& diagram : diagrams) writer.add(diagram);
  return writer.finish();
}

}  // namespace skald::compiler::graph
