#pragma once

#include <string>

#include "compiler/source/source.hpp"

namespace skald::lsp {

enum class Want : std::uint8_t {
  Nothing,
  Statement,
  Value,  ///< Also a member or a label; only the checker can tell which names fit.
  Leaves,
  States,
  Triggers,
  Messages,
  Events,
  Commands,
  Called,
  Replies,
  Answers,
  Expected,  ///< Messages and sagas.
  Sagas,
  Types,
  Policies,
  EnumCases,
  Libraries,
  Files,
};

/// What can be written at a cursor.
struct Expectation {
  compiler::Span word;  ///< What a choice replaces.
  Want want = Want::Nothing;
  std::string keywords;       ///< With commas between them.
  std::string subject;        ///< The enum, library or saga that the name belongs to.
  bool givesFields = false;   ///< A message here goes on with its fields, and they are not written yet.
  bool hasArguments = false;  ///< A `(` follows.
  bool isMember = false;      ///< It follows a dot or stands for a label.
  bool inMigration = false;
  std::string probe;  ///< For `Statement` and `Value`: the file with `cursorName` as the word, in a whole line.
};

[[nodiscard]] Expectation expectationAt(const compiler::SourceFile& file, compiler::Span cursor);

}  // namespace skald::lsp
