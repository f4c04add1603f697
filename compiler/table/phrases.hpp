#pragma once

#include <string>

#include "compiler/flow/shape.hpp"

namespace skald::compiler::table {

/// Parts of a saga as short text on one line, in the words of the language.
class Phrases {
 public:
  Phrases(const flow::Shape& shape, const Sources& sources) : shape_{shape}, sources_{sources} {}

  /// As written, without comments, line breaks and outer parentheses.
  [[nodiscard]] std::string expression(model::ExprId expr) const;
  /// `PaymentDeclined`, `all A, B`, `fault`, `after 5m`, `when paid`; without the guard.
  [[nodiscard]] std::string trigger(const model::Item& item) const;
  /// `in 3d` or `at dueDate`.
  [[nodiscard]] std::string due(const model::Deadline& deadline) const;
  /// `goto S`, `compensate pending to S else T` or `reject`.
  [[nodiscard]] std::string ending(const model::Statement& statement) const;
  /// `compensate A, B parallel`, without its targets.
  [[nodiscard]] std::string rollback(const model::Compensate& move) const;
  /// What must hold for a block to end this way, given that it did not end earlier. Empty for "otherwise".
  [[nodiscard]] std::string conditionOf(const std::vector<flow::Ending>& endings, std::size_t index) const;
  /// `call A, B; if late: goto S; else stay`. `finish` is the word for running to the end.
  [[nodiscard]] std::string outcome(const model::Block& block, std::string_view finish) const;
  [[nodiscard]] std::vector<std::string> callsIn(const model::Block& block) const;
  [[nodiscard]] std::vector<std::string> names(const std::vector<model::MessageId>& messages) const;
  /// `(saga)` for the root.
  [[nodiscard]] std::string state(model::StateId state) const;

 private:
  const flow::Shape& shape_;
  const Sources& sources_;
};

/// The parts that are not empty.
[[nodiscard]] std::string joinParts(const std::vector<std::string>& parts, std::string_view separator);

}  // namespace skald::compiler::table
