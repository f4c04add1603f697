#include "tools/lsp/features/outline.hpp"

#include "tools/lsp/features/surroundings.hpp"

namespace skald::lsp {
namespace {

/// From the keyword before a name to the end of its braces.
Span extentOf(const Snapshot& snapshot, Span name) {
  Span extent = name.through(snapshot.bracesAfter(name).value_or(name));
  const std::vector<Lexeme>& all = snapshot.lexemes(name.file);
  const auto own = std::ranges::lower_bound(all, name.begin, {}, &Lexeme::begin);
  if (own != all.begin() && (own - 1)->kind == LexemeKind::Keyword) extent.begin = (own - 1)->begin;
  return extent;
}

/// Moves the headings from `next` on that lie inside `outer` below it.
void nest(Heading& outer, std::vector<Heading>::iterator& next, std::vector<Heading>::iterator end) {
  while (next != end && holds(outer.extent, next->extent)) {
    outer.children.push_back(std::move(*next++));
    nest(outer.children.back(), next, end);
  }
}

std::string_view colourOf(SymbolKind kind) {
  switch (kind) {
    case SymbolKind::Saga:
    case SymbolKind::Choreography:
    case SymbolKind::State:
    case SymbolKind::Deadline: return "class";
    case SymbolKind::Service: return "namespace";
    case SymbolKind::Event:
    case SymbolKind::Command:
    case SymbolKind::Reply: return "event";
    case SymbolKind::Record: return "type";
    case SymbolKind::Enum: return "enum";
    case SymbolKind::EnumCase: return "enumMember";
    case SymbolKind::Function:
    case SymbolKind::Action: return "function";
    case SymbolKind::Slot:
    case SymbolKind::Field: return "property";
    default: return "variable";
  }
}

std::string_view colourOf(const Snapshot& snapshot, const Lexeme& lexeme, Span span, std::string_view previous,
                          std::string_view next) {
  if (lexeme.kind == LexemeKind::Comment) return "comment";
  if (lexeme.kind == LexemeKind::Number) return "number";
  if (lexeme.kind == LexemeKind::Text || lexeme.text == "\"") return "string";
  if (!lexeme.isWord()) return {};
  if (const auto mentions = snapshot.mentionsAt(span); !mentions.empty()) {
    return colourOf(snapshot.symbolAt(mentions.back().target)->kind);
  }
  if (previous == "." || previous == "?.") return next == "(" ? "function" : "property";
  const bool isType =
      std::ranges::count(model::scalarNames, lexeme.text) > 0 || (next == "<" && isAmong(lexeme.text, "list set map"));
  if (isType) return "type";
  return lexeme.kind == LexemeKind::Keyword ? "keyword" : "";
}

}  // namespace

std::vector<Heading> outlineOf(const Snapshot& snapshot, FileId file) {
  std::vector<Heading> flat;
  for (const Symbol& symbol : snapshot.symbolsIn(file)) {
    if (symbol.kind == SymbolKind::Local) continue;
    const bool isMember = symbol.kind >= SymbolKind::Slot;
    flat.push_back({symbol.name(), symbol.signature, symbol.kind, symbol.span(),
                    isMember ? symbol.span() : extentOf(snapshot, symbol.span())});
  }
  for (const model::Test& test : snapshot.model().tests) {
    if (test.span.file != file) continue;
    flat.push_back({std::string{snapshot.text(test.span)}, "test", {}, test.span, extentOf(snapshot, test.span)});
  }
  std::ranges::sort(flat, {}, &Heading::span);
  Heading whole{.extent = {file, 0, UINT32_MAX}};
  auto next = flat.begin();
  nest(whole, next, flat.end());
  return std::move(whole.children);
}

bool matchesQuery(std::string_view name, std::string_view query) {
  const auto lower = [](char byte) { return std::tolower(static_cast<unsigned char>(byte)); };
  for (const char byte : name) {
    if (!query.empty() && lower(byte) == lower(query.front())) query.remove_prefix(1);
  }
  return query.empty();
}

std::vector<Colour> coloursOf(const Snapshot& snapshot, FileId file) {
  std::vector<Colour> colours;
  const std::vector<Lexeme>& all = snapshot.lexemes(file);
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Lexeme& lexeme = all[index];
    const std::string_view name =
        colourOf(snapshot, lexeme, {file, lexeme.begin, lexeme.end()}, index > 0 ? all[index - 1].text : "",
                 index + 1 < all.size() ? all[index + 1].text : "");
    if (name.empty()) continue;
    const auto type = static_cast<std::uint32_t>(std::ranges::find(colourNames, name) - colourNames.begin());
    for (std::uint32_t begin = 0; begin < lexeme.text.size();) {
      const auto end =
          static_cast<std::uint32_t>(std::min(lexeme.text.find_first_of("\r\n", begin), lexeme.text.size()));
      if (end > begin) colours.push_back({{file, lexeme.begin + begin, lexeme.begin + end}, type});
      begin = end + 1;
    }
  }
  return colours;
}

}  // namespace skald::lsp
