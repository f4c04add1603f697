#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/model/model.hpp"

namespace skald::compiler::table {

enum class ColumnKind : std::uint8_t { Entry, Event, Command, Reply, Fault, Done, Settled, When, Timeout };

struct Column {
  std::string name;
  ColumnKind kind = ColumnKind::Event;
  std::optional<model::MessageId> message;  ///< Set for an event, command or reply.
};

/// What happens when no item of a cell takes the message.
enum class Fallback : std::uint8_t {
  Taken,    ///< An item always takes it.
  Illegal,  ///< It is rejected and kept as a dead letter.
  Repeat,   ///< It is the start message again: a duplicate if its data is the same, else rejected.
  NewRun,   ///< It starts a new run of a reusable key.
  Counted,  ///< It is a reply that settles its call and runs no handler.
  Late,     ///< It is a reply, and no call that it answers is open here; it can only update an undo.
  Nothing,  ///< Nothing happens, or it cannot occur here.
};

struct Cell {
  /// The items that are tried, in order. They point into the model.
  std::vector<const model::Item*> items;
  Fallback fallback = Fallback::Nothing;
  std::string text;

  [[nodiscard]] bool alwaysIllegal() const { return items.empty() && fallback == Fallback::Illegal; }
};

struct Row {
  std::string name;
  std::optional<model::StateId> state;  ///< A leaf; unset in the first row, which stands for "no instance yet".
  std::vector<Cell> cells;              ///< One for each column.
};

/// A list that accompanies the transitions, such as the timeouts. Every row has a cell for each heading.
struct Listing {
  std::string title;
  std::vector<std::string> headings;
  std::vector<std::vector<std::string>> rows;
  std::size_t keyColumns = 1;  ///< The leading columns that say what a row is about.
};

struct TransitionTable {
  model::SagaId saga;
  std::string name;
  std::uint32_t version = 1;
  std::vector<Column> columns;
  std::vector<Row> rows;
  std::vector<Listing> listings;  ///< Terminal states, timeouts, deadlines, services and the rollback order.
  bool isChoreography = false;    ///< Then it has only a name and listings.
};

/// All of a table as text: first the transitions, under `State` and the names of the columns, then its listings.
[[nodiscard]] std::vector<Listing> partsOf(const TransitionTable& table);

/// `Order version 2`.
[[nodiscard]] std::string titleOf(const TransitionTable& table);

/// The model must be free of errors, and outlive the table.
[[nodiscard]] TransitionTable buildTable(const model::Model& model, const Sources& sources, model::SagaId saga);

}  // namespace skald::compiler::table
