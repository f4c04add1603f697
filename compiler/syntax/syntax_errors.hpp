#pragma once

#include "compiler/syntax/tokens.hpp"

// The wording of syntax errors.
namespace skald::compiler::syntax {

/// What a rule that is a list of lines holds, such as "a statement". Empty for any other rule.
[[nodiscard]] std::string_view contentsOf(std::size_t rule);

/// `found` can start nothing that the list `rule` holds.
[[nodiscard]] Diagnostic describeStrayLine(const Tokens& tokens, const Token* found, std::size_t rule,
                                           const antlr4::misc::IntervalSet& expected);

/// The declaration or statement that starts at `first` cannot go on with `found`.
[[nodiscard]] Diagnostic describeMismatch(const Tokens& tokens, const Token* first, const Token* found,
                                          const antlr4::misc::IntervalSet& expected);

}  // namespace skald::compiler::syntax
