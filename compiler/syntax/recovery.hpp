#pragma once

#include "compiler/syntax/tokens.hpp"

namespace skald::compiler::syntax {

/// On an error, gives up the smallest declaration, member or statement around it and goes on at the next line that
/// is indented no further. That one context keeps its `exception`; every other context in the tree is whole.
class Recovery final : public antlr4::ANTLRErrorStrategy {
 public:
  explicit Recovery(Tokens& tokens) : tokens_{tokens} {}

  void reset(antlr4::Parser* /*parser*/) override {}
  bool inErrorRecoveryMode(antlr4::Parser* /*parser*/) override { return false; }
  void reportMatch(antlr4::Parser* /*parser*/) override {}
  void sync(antlr4::Parser* parser) override;
  Token* recoverInline(antlr4::Parser* parser) override;
  void reportError(antlr4::Parser* parser, const antlr4::RecognitionException& error) override;
  void recover(antlr4::Parser* parser, std::exception_ptr error) override;

 private:
  void skipLine(antlr4::Parser* parser, const Token* first);

  [[nodiscard]] antlr4::misc::IntervalSet expectedAt(antlr4::Parser* parser,
                                                     const antlr4::RecognitionException& error) const;

  Tokens& tokens_;
  const Token* current_ = nullptr;
  std::vector<std::size_t> choices_;  ///< The states at which the parser has chosen while it stood at `current_`.
  bool unwinding_ = false;
  std::size_t errors_ = 0;
};

}  // namespace skald::compiler::syntax
