#include "compiler/syntax/parse.hpp"

#include "compiler/syntax/build_concrete.hpp"
#include "compiler/syntax/builder.hpp"
#include "compiler/syntax/recovery.hpp"

namespace skald::compiler {
namespace {

/// Refuses to recurse further than a stack safely allows.
class BoundedParser final : public syntax::Grammar {
 public:
  using SkaldParser::SkaldParser;

  void enterRule(antlr4::ParserRuleContext* context, size_t state, size_t rule) override {
    while (!open_.empty() && open_.back() != context->parent) open_.pop_back();
    if (open_.size() == maxRuleDepth) throw syntax::TooDeep{};
    open_.push_back(context);
    SkaldParser::enterRule(context, state, rule);
  }

 private:
  static constexpr std::size_t maxRuleDepth = 700;
  std::vector<const antlr4::tree::ParseTree*> open_;
};

/// Gives what `build` makes of the parse tree, which lives no longer than this call.
auto parseTokens(syntax::Tokens& tokens, const auto& build) {
  BoundedParser parser{&tokens.stream()};
  parser.removeErrorListeners();
  parser.setErrorHandler(std::make_shared<syntax::Recovery>(tokens));
  parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(antlr4::atn::PredictionMode::SLL);
  try {
    return build(parser.file());
  } catch (const syntax::TooDeep&) {
    tokens.refuseNesting(tokens.spanOf(parser.getCurrentToken()));
  }
}

}  // namespace

ast::File parse(FileId file, const std::string& text, Diagnostics& diagnostics) {
  try {
    syntax::Tokens tokens{file, text, diagnostics};
    tokens.check();
    tokens.balanceBraces();
    ast::File tree = parseTokens(tokens, [&](auto* parsed) { return syntax::Builder{tokens}.file(parsed); });
    tree.lost = tokens.lost();
    return tree;
  } catch (const syntax::GiveUp&) {
    return {.lost = {{file, 0, static_cast<std::uint32_t>(text.size())}}};
  }
}

std::optional<concrete::Document> concrete::parse(FileId file, const std::string& text, Diagnostics& diagnostics) {
  const std::size_t known = diagnostics.size();
  try {
    syntax::Tokens tokens{file, text, diagnostics};
    tokens.check();
    return parseTokens(tokens, [&](auto* tree) -> std::optional<Document> {
      syntax::Builder{tokens}.file(tree);  // it finds the errors that the grammar lets through
      if (diagnostics.size() > known) return std::nullopt;
      return syntax::buildConcrete(tokens, text, tree);
    });
  } catch (const syntax::GiveUp&) {
    return std::nullopt;
  }
}

}  // namespace skald::compiler
