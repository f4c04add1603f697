#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/model/saga.hpp"
#include "compiler/model/tests.hpp"
#include "compiler/model/types.hpp"

namespace skald::compiler::model {

/// `billing on ParcelReceived publishes RefundIssued | RefundRefused within 1h`.
struct Reaction {
  Span span;
  std::string participant;
  bool optional = false;
  std::vector<Use<MessageId>> triggers;
  std::vector<Use<MessageId>> outcomes;
  bool allOutcomes = false;  ///< Joined by `&`.
  std::optional<Duration> within;
};

struct Choreography : Declared {
  std::string key;
  std::vector<Use<MessageId>> starts;
  std::vector<Reaction> reactions;
  std::vector<Use<MessageId>> ends;
};

struct File {
  FileId source;
  bool requested = false;     ///< Named by the user, itself or through its folder, and not merely imported.
  std::vector<SagaId> sagas;  ///< Its own and those of everything that it imports, directly or not.
};

/// The typed tree of all files of one compilation: names resolved, constants folded, conversions explicit.
/// Files that do not import each other may each declare a message of one wire name; those are separate rows.
/// After an error in the source it is partial, and fit only for editors.
struct Model {
  std::vector<File> files;  ///< Imports come before their importers.
  Table<Type> types;
  Table<Record> records;
  Table<Enum> enums;
  Table<Message> messages;
  Table<Service> services;
  Table<Policy> policies;
  Table<Constant> constants;
  Table<Function> functions;
  Table<Local> locals;
  Table<Expr> exprs;
  Table<Saga> sagas;
  std::vector<Choreography> choreographies;
  std::vector<Test> tests;
  MessageId fault;  ///< The built-in event `Fault { command, id, saga, key, error }`, all strings.

  [[nodiscard]] const Type& typeOf(ExprId expr) const { return types[exprs[expr].type]; }
  [[nodiscard]] const Record& recordOf(MessageId message) const { return records[messages[message].record]; }
  /// As it is written in source, such as `list<Line>?`.
  [[nodiscard]] std::string nameOf(TypeId type) const;
};

}  // namespace skald::compiler::model
