#include "tools/lsp/features/navigation.hpp"

#include <fmt/format.h>

#include "compiler/source/unicode.hpp"
#include "tools/lsp/features/ties.hpp"

namespace skald::lsp {
namespace {

/// The nearest declaration of that name: a local above it or a member in the same saga, else a global.
const Symbol* guessSymbol(const Snapshot& snapshot, Span word) {
  const std::string name = compiler::composed(snapshot.text(word));
  const model::Saga* saga = snapshot.sagaAt(word);
  const bool isMember = word.begin > 0 && snapshot.source(word.file).text()[word.begin - 1] == '.';
  if (isMember) return nullptr;
  const Symbol* best = nullptr;
  for (const Symbol& symbol : snapshot.symbolsIn(word.file)) {
    if (saga == nullptr || symbol.name() != name || symbol.kind == SymbolKind::Field) continue;
    const bool isAbove = symbol.kind != SymbolKind::Local || symbol.span().begin < word.begin;
    if (isAbove && snapshot.sagaAt(symbol.span()) == saga) best = &symbol;
  }
  if (best != nullptr) return best;
  for (const Symbol* symbol : globalsOf(snapshot, word.file)) {
    if (symbol->name() == name) return symbol;
  }
  return nullptr;
}

std::string bodyOf(const model::Model& model, const model::Type& type) {
  std::vector<std::string> members;
  if (type.kind == model::TypeKind::Enum) {
    for (const model::EnumCase& one : model.enums[type.enumeration].cases) members.push_back(one.name);
  } else if (type.kind == model::TypeKind::Record) {
    for (const model::Field& field : model.records[type.record].fields) {
      members.push_back(field.name + ": " + model.nameOf(field.type));
    }
  }
  constexpr std::size_t mostOnOneLine = 3;
  if (members.empty()) return " {}";
  if (members.size() <= mostOnOneLine) return fmt::format(" {{ {} }}", fmt::join(members, ", "));
  return fmt::format(" {{\n  {}\n}}", fmt::join(members, "\n  "));
}

std::string declarationOf(const model::Model& model, const Symbol& symbol) {
  if (symbol.kind < SymbolKind::Event || symbol.kind > SymbolKind::Enum) return symbol.signature;
  std::string text = symbol.signature + bodyOf(model, model.types[*symbol.type]);
  if (symbol.kind != SymbolKind::Command) return text;
  const auto& command = static_cast<const model::Message&>(*symbol.declared);
  for (const auto& [word, answers] : {std::pair{"returns", &command.returns}, {"rejects", &command.rejects}}) {
    for (const model::MessageId answer : *answers) text += fmt::format("\n  {} {}", word, model.messages[answer].name);
  }
  return text;
}

std::string describe(const model::Model& model, const Symbol& symbol) {
  std::string text = fmt::format("```saga\n{}\n```", declarationOf(model, symbol));
  if (symbol.owner != nullptr) {
    text += fmt::format("\n\n{} `{}`", symbol.kind == SymbolKind::Reply ? "Answers" : "In", symbol.owner->name);
  }
  return symbol.declared->doc.empty() ? text : text + "\n\n" + symbol.declared->doc;
}

/// The smallest expression that holds the word, for names that are built in.
const model::Expr* expressionAt(const model::Model& model, Span word) {
  const model::Expr* best = nullptr;
  for (const model::Expr& expr : model.exprs) {
    if (!holds(expr.span, word)) continue;
    if (best == nullptr || expr.span.end - expr.span.begin < best->span.end - best->span.begin) best = &expr;
  }
  return best != nullptr && best->type != model::scalarType(model::TypeKind::Unknown) ? best : nullptr;
}

}  // namespace

Span wordAt(const SourceFile& file, Span cursor) {
  const std::string& text = file.text();
  Span word = cursor;
  while (word.begin > 0 && compiler::isNameByte(text[word.begin - 1])) --word.begin;
  while (word.end < text.size() && compiler::isNameByte(text[word.end])) ++word.end;
  return word;
}

std::vector<const Symbol*> globalsOf(const Snapshot& snapshot, FileId file) {
  std::vector<const Symbol*> globals;
  std::set<std::pair<std::string_view, SymbolKind>> seen;
  for (const FileId visible : snapshot.visibleFrom(file)) {
    for (const Symbol& symbol : snapshot.symbolsIn(visible)) {
      if (isGlobal(symbol) && seen.emplace(symbol.name(), symbol.kind).second) globals.push_back(&symbol);
    }
  }
  return globals;
}

std::vector<const Symbol*> symbolsAt(const Snapshot& snapshot, Span cursor) {
  std::vector<const Symbol*> symbols;
  for (const Mention& mention : snapshot.mentionsAt(cursor)) symbols.push_back(snapshot.symbolAt(mention.target));
  const compiler::semantic::Unit* unit = snapshot.unitOf(cursor.file);
  if (!symbols.empty() || unit == nullptr) return symbols;
  const Span word = wordAt(snapshot.source(cursor.file), cursor);
  const bool isLost = std::ranges::any_of(unit->syntax.lost, [&](Span lost) { return holds(lost, word); });
  if (const Symbol* guess = isLost ? guessSymbol(snapshot, word) : nullptr) symbols.push_back(guess);
  return symbols;
}

std::vector<Span> definitionsAt(const Snapshot& snapshot, Span cursor) {
  std::vector<Span> places;
  for (const Symbol* symbol : symbolsAt(snapshot, cursor)) places.push_back(symbol->span());
  if (const compiler::semantic::Unit* unit = snapshot.unitOf(cursor.file)) {
    for (const compiler::ast::Import& import : unit->syntax.imports) {
      if (const auto file = holds(import.path.span, cursor) ? snapshot.targetOf(import) : std::nullopt) {
        places.push_back({*file});
      }
    }
  }
  return places;
}

std::vector<Span> referencesAt(const Snapshot& snapshot, Span cursor, bool withDeclarations) {
  const std::vector<const Symbol*> symbols = symbolsAt(snapshot, cursor);
  if (symbols.empty()) return {};
  const std::set<Span> targets = tiedTo(symbols.back()->span(), tiesOf(snapshot), TieKind::Same);
  std::set<Span> places;
  for (const Mention& mention : snapshot.mentions()) {
    if (!targets.contains(mention.target) || (!withDeclarations && mention.span == mention.target)) continue;
    const auto qualifier = static_cast<std::uint32_t>(snapshot.text(mention.span).rfind('.') + 1);
    places.insert({mention.span.file, mention.span.begin + qualifier, mention.span.end});
  }
  return {places.begin(), places.end()};
}

std::optional<Hover> hoverAt(const Snapshot& snapshot, Span cursor) {
  const Span word = wordAt(snapshot.source(cursor.file), cursor);
  std::vector<std::string> parts;
  for (const Symbol* symbol : symbolsAt(snapshot, cursor)) parts.push_back(describe(snapshot.model(), *symbol));
  if (!parts.empty()) return Hover{word, fmt::format("{}", fmt::join(parts, "\n\n---\n\n"))};
  const model::Expr* expr = word.begin < word.end ? expressionAt(snapshot.model(), word) : nullptr;
  if (expr == nullptr || std::holds_alternative<model::MakeRecord>(expr->node)) return std::nullopt;
  return Hover{expr->span, fmt::format("```saga\n{}\n```", snapshot.model().nameOf(expr->type))};
}

}  // namespace skald::lsp
