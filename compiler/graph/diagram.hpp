#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/model/model.hpp"

namespace skald::compiler::graph {

enum class Look : std::uint8_t { Start, State, Choice, Manual, Success, Failure, Undo, AnyState, Group };

struct Box {
  std::string id;  ///< ASCII letters, digits and `_`; unique among all diagrams of one output.
  Look look = Look::State;
  std::string title;
  std::vector<std::string> lines;
  std::vector<std::size_t> inside;  ///< Of a group.
};

enum class Stroke : std::uint8_t { Plain, Timeout, Rollback, UndoFailed };

struct Arrow {
  std::size_t from = 0;
  std::size_t to = 0;
  Stroke stroke = Stroke::Plain;
  std::vector<std::string> lines;
};

/// One saga, apart from how a format writes it. Arrows join boxes that are not groups.
struct Diagram {
  std::vector<Box> boxes;  ///< A group comes before its members; the first stands for the saga.
  std::vector<Arrow> arrows;
};

[[nodiscard]] Diagram drawSaga(const model::Model& model, const Sources& sources, model::SagaId saga,
                               const std::string& idPrefix);

struct Colours {
  std::string_view fill;
  std::string_view line;
};
[[nodiscard]] Colours coloursOf(Look look);
[[nodiscard]] std::string_view colourOf(Stroke stroke);

[[nodiscard]] std::string writeMermaid(std::span<const Diagram> diagrams);
[[nodiscard]] std::string writeDot(std::span<const Diagram> diagrams);

}  // namespace skald::compiler::graph
