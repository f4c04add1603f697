#include "compiler/graph/diagram.hpp"

#include <fmt/format.h>

#include "compiler/choreography/declare.hpp"
#include "compiler/choreography/documents.hpp"
#include "compiler/flow/overview.hpp"
#include "compiler/graph/render_graph.hpp"
#include "compiler/source/unicode.hpp"
#include "compiler/table/phrases.hpp"

namespace skald::compiler::graph {
namespace {

using model::StateId;
using Lines = std::vector<std::string>;

constexpr std::size_t lineWidth = 32;
constexpr std::size_t mostLines = 12;
/// A state that has the same `compensate` more often than this gets one box for them all.
constexpr std::size_t mostApart = 2;

/// Breaks at spaces, and cuts off what would not fit a picture.
void addWrapped(Lines& lines, std::string_view text) {
  constexpr std::size_t mostWrapped = 4;
  Lines wrapped(1);
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    if (!wrapped.back().empty() && displayWidth(wrapped.back()) + displayWidth(word) >= lineWidth) {
      if (wrapped.size() == mostWrapped) {
        wrapped.back() += " ...";
        break;
      }
      wrapped.emplace_back();
    }
    wrapped.back() += fmt::format("{}{}", wrapped.back().empty() ? "" : " ", word);
  }
  if (!wrapped.back().empty()) lines.insert(lines.end(), wrapped.begin(), wrapped.end());
}

/// Keeps both ends of a long list.
void elide(Lines& lines) {
  if (lines.size() <= mostLines) return;
  lines[mostLines / 2] = fmt::format("... {} more ...", lines.size() - mostLines + 1);
  lines.erase(lines.begin() + mostLines / 2 + 1, lines.end() - (mostLines / 2 - 1));
}

class Drawer {
 public:
  Drawer(const model::Model& model, const Sources& sources, const model::Saga& saga, std::string idPrefix)
      : shape_{model, saga}, overview_{shape_}, phrases_{shape_, sources}, prefix_{std::move(idPrefix)} {}

  Diagram draw() {
    // A state's box has the index of the state.
    for (const StateId state : shape_.states()) addState(state);
    const std::size_t start = addBox({"start", Look::Start}, model::rootState);
    auto& top = diagram_.boxes.front().inside;
    std::rotate(top.begin(), top.end() - 1, top.end());
    for (const model::Start& one : shape_.saga.starts) {
      addMoves({model::rootState, shape_.nameOf(one.trigger.message), one.guard, Stroke::Plain, start}, one.body);
    }
    for (const StateId state : shape_.states()) addItems(state);
    for (const model::Deadline& deadline : shape_.saga.deadlines) {
      addMoves({deadline.owner, deadline.name + " missed", {}, Stroke::Timeout}, deadline.body);
    }
    for (Box& box : diagram_.boxes) elide(box.lines);
    for (Arrow& arrow : diagram_.arrows) elide(arrow.lines);
    return std::move(diagram_);
  }

 private:
  struct Origin {
    StateId owner;
    std::string trigger;
    std::optional<model::ExprId> guard;
    Stroke stroke = Stroke::Plain;
    std::optional<std::size_t> box;
  };

  std::size_t addBox(Box box, std::optional<StateId> group) {
    const std::size_t index = diagram_.boxes.size();
    // Names make the text readable; the fixed parts keep them clear of keywords.
    std::erase_if(box.id, [](char byte) { return (byte & 0x80) != 0; });
    box.id = prefix_ + box.id;
    while (!ids_.insert(box.id).second) box.id += fmt::format("_{}", index);
    diagram_.boxes.push_back(std::move(box));
    if (group) diagram_.boxes[group->index].inside.push_back(index);
    return index;
  }

  [[nodiscard]] Look lookOf(StateId state) const {
    if (!shape_[state].isLeaf()) return Look::Group;
    if (shape_[state].isFinal()) return shape_[state].kind == model::StateKind::Success ? Look::Success : Look::Failure;
    if (shape_.isManual(state)) return Look::Manual;
    return overview_.waitsIn(state) ? Look::State : Look::Choice;
  }

  void addState(StateId id) {
    const model::State& state = shape_[id];
    const bool isRoot = id == model::rootState;
    Box box{isRoot ? "saga" : state.name, lookOf(id),
            isRoot ? fmt::format("{} version {}", shape_.saga.name, shape_.saga.version) : state.name};
    if (box.look == Look::Manual) box.lines.emplace_back("(manual)");
    if (state.isFinal()) box.lines.emplace_back(box.look == Look::Success ? "(success)" : "(failure)");
    addBox(std::move(box), state.parent);
  }

  /// Where the items of a state start. Those of a group start at a box of their own, which every layout can draw.
  std::size_t sourceOf(StateId state) {
    if (shape_[state].isLeaf()) return state.index;
    const auto [place, isNew] = anyStates_.try_emplace(state);
    const bool isRoot = state == model::rootState;
    if (isNew)
      place->second = addBox({isRoot ? "any" : "any_" + shape_[state].name, Look::AnyState,
                              isRoot ? "in any state" : "anywhere in " + shape_[state].name},
                             state);
    return place->second;
  }

  void addNote(StateId state, const std::string& text) {
    const std::size_t box = sourceOf(state);
    addWrapped(diagram_.boxes[box].lines, text);
  }

  void addItems(StateId id) {
    const model::State& state = shape_[id];
    for (const model::Block* body : shape_.bodiesOf(id)) {
      for (const flow::Ending& ending : shape_.outlineOf(*body).endings) {
        movesAlike_[{id, phrases_.ending(*ending.statement)}].push_back(ending.statement);
      }
    }
    for (const std::string& command : phrases_.callsIn(state.entry)) addNote(id, "call " + command);
    addMoves({id, ""}, state.entry);
    for (const model::Item& item : state.items) {
      const bool isTimer = flow::is<model::Timer>(item);
      addMoves({id, phrases_.trigger(item), item.guard, isTimer ? Stroke::Timeout : Stroke::Plain}, item.body);
      const std::string calls = table::joinParts(phrases_.callsIn(item.body), ", ");
      if (!calls.empty()) addNote(id, fmt::format("{}: call {}", phrases_.trigger(item), calls));
      if (calls.empty() && isTimer && flow::targetsOf(shape_.outlineOf(item.body)).empty())
        addNote(id, phrases_.trigger(item) + ": stay");
    }
    if (state.waitForever) addNote(id, "wait forever");
  }

  void addMoves(const Origin& origin, const model::Block& body) {
    const flow::Outline& outline = shape_.outlineOf(body);
    for (std::size_t index = 0; index < outline.endings.size(); ++index) {
      const model::Statement& statement = *outline.endings[index].statement;
      const auto target = flow::targetOf(statement);
      if (!target) continue;
      std::string label = origin.trigger;
      const std::string condition = phrases_.conditionOf(outline.endings, index);
      if (origin.guard) label += fmt::format(" [{}]", phrases_.expression(*origin.guard));
      const bool followsMove = index > 0 && flow::targetOf(*outline.endings[index - 1].statement);
      if (!condition.empty() || followsMove) label += fmt::format(" [{}]", condition.empty() ? "else" : condition);
      if (outline.commits) label += " / commit";
      const auto* move = std::get_if<model::Compensate>(&statement.node);
      const std::size_t from = origin.box ? *origin.box : sourceOf(origin.owner);
      addArrow(from, move != nullptr ? undoBoxOf(origin.owner, statement, *move) : target->index, origin.stroke, label);
    }
  }

  /// Moves that send the same undos and lead to the same states share a box.
  std::size_t undoBoxOf(StateId owner, const model::Statement& statement, const model::Compensate& move) {
    const auto& alike = movesAlike_[{owner, phrases_.ending(statement)}];
    Lines undos = phrases_.names(overview_.undosOf(owner, alike.size() > mostApart ? alike : std::vector{&statement}));
    if (undos.empty()) return move.target.id.index;
    for (std::size_t index = 0; index < undos.size() && !move.parallel; ++index)
      undos[index] = fmt::format("{}. {}", index + 1, undos[index]);
    elide(undos);
    const auto [place, isNew] = undoBoxes_.try_emplace({phrases_.ending(statement), undos});
    if (!isNew) return place->second;
    const std::string title =
        fmt::format("undo{}{}", move.pendingOnly ? " pending" : "", move.parallel ? " in parallel" : "");
    place->second =
        addBox({fmt::format("undo{}", undoBoxes_.size()), Look::Undo, title, undos}, shape_[move.target.id].parent);
    addArrow(place->second, move.target.id.index, Stroke::Rollback, "");
    if (move.otherwise) addArrow(place->second, move.otherwise->id.index, Stroke::UndoFailed, "undo failed");
    return place->second;
  }

  void addArrow(std::size_t from, std::size_t to, Stroke stroke, std::string_view label) {
    const auto [place, isNew] = arrows_.try_emplace({from, to, stroke}, diagram_.arrows.size());
    if (isNew) diagram_.arrows.push_back({from, to, stroke});
    addWrapped(diagram_.arrows[place->second].lines, label);
  }

  flow::Shape shape_;
  flow::Overview overview_;
  table::Phrases phrases_;
  std::string prefix_;
  Diagram diagram_;
  std::set<std::string> ids_;
  std::map<std::pair<StateId, std::string>, std::vector<const model::Statement*>> movesAlike_;
  std::map<StateId, std::size_t> anyStates_;
  std::map<std::pair<std::string, Lines>, std::size_t> undoBoxes_;
  std::map<std::tuple<std::size_t, std::size_t, Stroke>, std::size_t> arrows_;
};

}  // namespace

Diagram drawSaga(const model::Model& model, const Sources& sources, model::SagaId saga, const std::string& idPrefix) {
  return Drawer{model, sources, model.sagas[saga], idPrefix}.draw();
}

Colours coloursOf(Look look) {
  switch (look) {
    case Look::Start: return {"#1f2937", "#1f2937"};
    case Look::State: return {"#e8f0fe", "#3b6bc4"};
    case Look::Manual: return {"#f3e8ff", "#7e3fbf"};
    case Look::Success: return {"#dcf5e3", "#22863a"};
    case Look::Failure: return {"#fde3e1", "#c5302a"};
    case Look::Undo: return {"#fff4dc", "#c27803"};
    case Look::Group: return {"#f8f9fb", "#b6bdc8"};
    default: return {"#ffffff", "#6b7280"};
  }
}

std::string_view colourOf(Stroke stroke) {
  if (stroke == Stroke::Rollback) return coloursOf(Look::Undo).line;
  return stroke == Stroke::UndoFailed ? coloursOf(Look::Failure).line : "#4b5563";
}

std::string renderGraph(const model::Model& model, const Sources& sources, std::span<const model::SagaId> sagas,
                        Format format, std::span<const model::Choreography* const> choreographies) {
  std::vector<Diagram> diagrams;
  for (const model::SagaId saga : sagas)
    diagrams.push_back(drawSaga(model, sources, saga, fmt::format("s{}_", diagrams.size() + 1)));
  for (const model::Choreography* one : choreographies)
    diagrams.push_back(drawChoreography(declare(model, *one), fmt::format("c{}_", diagrams.size() + 1)));
  return format == Format::Mermaid ? writeMermaid(diagrams) : writeDot(diagrams);
}

}  // namespace skald::compiler::graph
