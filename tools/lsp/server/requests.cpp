#include "tools/lsp/server/requests.hpp"

#include <fmt/format.h>

#include "compiler/format/format.hpp"
#include "compiler/graph/render_graph.hpp"
#include "compiler/source/unicode.hpp"
#include "tools/lsp/features/completion.hpp"
#include "tools/lsp/features/fixes.hpp"
#include "tools/lsp/features/navigation.hpp"
#include "tools/lsp/features/outline.hpp"
#include "tools/lsp/features/rename.hpp"

namespace skald::lsp {
namespace {

/// The protocol's `SymbolKind` and `CompletionItemKind`.
struct Icons {
  int symbol;
  int completion;
};

Icons iconsOf(SymbolKind kind) {
  switch (kind) {
    case SymbolKind::Saga:
    case SymbolKind::Choreography: return {5, 7};
    case SymbolKind::Service: return {11, 8};
    case SymbolKind::Event:
    case SymbolKind::Reply:
    case SymbolKind::Deadline: return {24, 23};
    case SymbolKind::Command: return {6, 2};
    case SymbolKind::Record: return {23, 22};
    case SymbolKind::Enum: return {10, 13};
    case SymbolKind::Constant:
    case SymbolKind::Policy: return {14, 21};
    case SymbolKind::Function:
    case SymbolKind::Action: return {12, 3};
    case SymbolKind::State: return {19, 12};
    case SymbolKind::Slot:
    case SymbolKind::Field: return {8, 5};
    case SymbolKind::EnumCase: return {22, 20};
    default: return {13, 6};
  }
}

/// A request about one file, which need not be open.
class Question {
 public:
  Question(Session& session, const Json& params)
      : project_{session.project}, params_{params}, path_{pathOfUri(params.at("textDocument").at("uri"))} {
    snapshot_ = project_.snapshot(path_);
  }

  /// Takes in every file that may hold the name at the cursor, or the other one. Gives their paths.
  std::vector<std::string> widen(const std::string& other = {}) {
    std::vector<std::string> words{compiler::composed(snapshot_->text(word()))};
    if (words.front().empty()) return {path_};
    if (!other.empty()) words.push_back(other);
    std::vector<std::string> paths = project_.filesMentioning(path_, words);
    snapshot_ = project_.snapshot(paths);
    return paths;
  }

  [[nodiscard]] const Snapshot& snapshot() const { return *snapshot_; }
  [[nodiscard]] const SourceFile& source() const { return snapshot_->source(snapshot_->root()); }
  [[nodiscard]] Places places() const { return {project_, *snapshot_}; }
  [[nodiscard]] Span cursor() const { return spanOf({params_.at("position"), params_.at("position")}); }
  [[nodiscard]] Span word() const { return wordAt(source(), cursor()); }

  [[nodiscard]] Span spanOf(Range range) const {
    const Document* open = project_.documentAt(project_.identity(path_));
    const auto offsetOf = [&](Position position) {
      if (open != nullptr && open->mark > 0 && position.line == 0 && position.character > 0) --position.character;
      return offsetAt(source(), position);
    };
    return {snapshot_->root(), offsetOf(range.start), offsetOf(range.end)};
  }

  [[nodiscard]] Json locations(const std::vector<Span>& spans) const {
    Json list = Json::array();
    for (const Span span : spans) list.push_back(places().location(span));
    return list;
  }

 private:
  Project& project_;
  const Json& params_;
  std::string path_;
  Project::Shared snapshot_;
};

Json markdown(const std::string& text) { return {{"kind", "markdown"}, {"value", text}}; }

Json answerCompletion(Session& session, const Json& params) {
  constexpr std::array iconsByKind{0, 14, 2, 6, 25, 9, 17};
  constexpr int snippetFormat = 2;
  const Document* document = session.project.document(params.at("textDocument").at("uri"));
  if (document == nullptr) return nullptr;
  const Completion completion = complete(session.project, *document, params.at("position"));
  const Json range = completion.range;
  Json items = Json::array();
  for (const Offer& offer : completion.offers) {
    const bool isSnippet = session.takesSnippets && !offer.snippet.empty();
    Json item{{"label", offer.label},
              {"kind", offer.kind == OfferKind::Declared ? iconsOf(offer.symbolKind).completion
                                                         : iconsByKind.at(static_cast<std::size_t>(offer.kind))},
              {"sortText", fmt::format("{:05}", items.size())},
              {"textEdit", {{"range", range}, {"newText", isSnippet ? offer.snippet : offer.label}}}};
    if (isSnippet) item["insertTextFormat"] = snippetFormat;
    if (!offer.detail.empty()) item["detail"] = offer.detail;
    if (!offer.doc.empty()) item["documentation"] = markdown(offer.doc);
    items.push_back(std::move(item));
  }
  return {{"isIncomplete", false}, {"items", std::move(items)}};
}

Json answerHover(Session& session, const Json& params) {
  const Question question{session, params};
  const std::optional<Hover> hover = hoverAt(question.snapshot(), question.cursor());
  if (!hover) return nullptr;
  return {{"contents", markdown(hover->markdown)}, {"range", question.places().range(hover->span)}};
}

Json answerDefinition(Session& session, const Json& params) {
  Question question{session, params};
  // A migration names states and fields of a file that its own need not import.
  const model::Saga* saga = question.snapshot().sagaAt(question.cursor());
  if (saga != nullptr && !saga->migrations.empty() && symbolsAt(question.snapshot(), question.cursor()).empty()) {
    question.widen();
  }
  return question.locations(definitionsAt(question.snapshot(), question.cursor()));
}

Json answerReferences(Session& session, const Json& params) {
  Question question{session, params};
  question.widen();
  const bool withDeclarations = params.value("/context/includeDeclaration"_json_pointer, true);
  return question.locations(referencesAt(question.snapshot(), question.cursor(), withDeclarations));
}

Json answerHighlights(Session& session, const Json& params) {
  const Question question{session, params};
  Json list = Json::array();
  for (const Span span : referencesAt(question.snapshot(), question.cursor(), true)) {
    if (span.file == question.snapshot().root()) list.push_back({{"range", question.places().range(span)}});
  }
  return list;
}

Json answerPrepareRename(Session& session, const Json& params) {
  Question question{session, params};
  if (symbolsAt(question.snapshot(), question.cursor()).empty()) question.widen();
  const Symbol* symbol = renamableAt(question.snapshot(), question.cursor()).value();
  return {{"range", question.places().range(question.word())}, {"placeholder", symbol->name()}};
}

Json answerRename(Session& session, const Json& params) {
  session.project.forgetFiles();
  Question question{session, params};
  const std::string name = params.at("newName");
  const std::vector<std::string> paths = question.widen(name);
  return question.places().workspaceEdit(
      rename(question.snapshot(), paths, session.project, question.cursor(), name).value());
}

/// Writes a tree, or for an editor that takes none, a flat list.
void addHeadings(const Session& session, const Places& places, const Heading& parent, Json& list) {
  for (const Heading& heading : parent.children) {
    Json symbol{{"name", heading.name}, {"kind", iconsOf(heading.kind.value_or(SymbolKind::Function)).symbol}};
    if (session.nestsSymbols) {
      symbol["detail"] = heading.detail;
      symbol["range"] = places.range(heading.extent);
      symbol["selectionRange"] = places.range(heading.span);
      if (!heading.children.empty()) addHeadings(session, places, heading, symbol["children"]);
    } else {
      symbol["location"] = places.location(heading.extent);
      symbol["containerName"] = parent.name;
    }
    list.push_back(std::move(symbol));
    if (!session.nestsSymbols) addHeadings(session, places, heading, list);
  }
}

Json answerDocumentSymbols(Session& session, const Json& params) {
  const Question question{session, params};
  Json list = Json::array();
  addHeadings(session, question.places(), {.children = outlineOf(question.snapshot(), question.snapshot().root())},
              list);
  return list;
}

Json answerWorkspaceSymbols(Session& session, const Json& params) {
  constexpr std::size_t mostListed = 1000;
  const std::string query = compiler::composed(params.at("query").get<std::string>());
  Json list = Json::array();
  if (session.project.files().empty()) return list;
  const Project::Shared snapshot = session.project.snapshot(session.project.files());
  std::vector<const Symbol*> found;
  for (const Symbol& symbol : snapshot->symbols()) {
    if (symbol.kind == SymbolKind::Local || snapshot->isLibrary(symbol.span().file)) continue;
    if (matchesQuery(symbol.name(), query)) found.push_back(&symbol);
  }
  std::ranges::sort(found, {}, [](const Symbol* symbol) { return std::pair{symbol->name().size(), symbol}; });
  for (const Symbol* symbol : std::span{found}.first(std::min(found.size(), mostListed))) {
    list.push_back({{"name", symbol->name()},
                    {"kind", iconsOf(symbol->kind).symbol},
                    {"location", Places{session.project, *snapshot}.location(symbol->span())},
                    {"containerName", symbol->owner != nullptr ? symbol->owner->name : ""}});
  }
  return list;
}

/// One edit from the first line that differs to the last, which keeps the editor's marks in the rest.
Json answerFormatting(Session& session, const Json& params) {
  const Document* document = session.project.document(params.at("textDocument").at("uri"));
  if (document == nullptr) return nullptr;
  const std::string text = document->file.text().substr(document->mark);
  compiler::Diagnostics errors;
  const std::optional<std::string> formatted =
      text.size() <= compiler::maxSourceBytes ? compiler::formatSource({}, text, errors) : std::nullopt;
  if (!formatted) return nullptr;
  if (*formatted == text) return Json::array();
  const auto same = static_cast<std::size_t>(std::ranges::mismatch(text, *formatted).in1 - text.begin());
  const std::size_t begin = std::string_view{text}.substr(0, same).rfind('\n') + 1;
  const std::string_view old = std::string_view{text}.substr(begin);
  const std::string_view fresh = std::string_view{*formatted}.substr(begin);
  const auto differs = std::mismatch(old.rbegin(), old.rend(), fresh.rbegin(), fresh.rend()).first;
  const std::size_t end = std::min(old.find('\n', static_cast<std::size_t>(old.rend() - differs)), old.size() - 1) + 1;
  const auto positionOf = [&](std::size_t offset) {
    return positionAt(document->file, static_cast<std::uint32_t>(document->mark + begin + offset));
  };
  const Json edit{{"range", Range{positionOf(0), positionOf(std::min(end, old.size()))}},
                  {"newText", fresh.substr(0, fresh.size() - (old.size() - std::min(end, old.size())))}};
  return Json::array({edit});
}

Json answerCodeActions(Session& session, const Json& params) {
  const Question question{session, params};
  const Span asked = question.spanOf(params.at("range"));
  const Places places = question.places();
  Json actions = Json::array();
  for (const compiler::Diagnostic& diagnostic : question.snapshot().diagnostics()) {
    if (diagnostic.span.file != asked.file || diagnostic.span.begin > asked.end || diagnostic.span.end < asked.begin)
      continue;
    for (const Fix& fix : fixesFor(session.project, question.snapshot(), diagnostic)) {
      actions.push_back({{"title", fix.title},
                         {"kind", "quickfix"},
                         {"diagnostics", Json::array({places.diagnostic(diagnostic)})},
                         {"edit", places.workspaceEdit(fix.edits)}});
    }
  }
  return actions;
}

Json answerSemanticTokens(Session& session, const Json& params) {
  const Question question{session, params};
  std::vector<std::uint32_t> data;
  Position last;
  for (const Colour& colour : coloursOf(question.snapshot(), question.snapshot().root())) {
    const auto [start, end] = session.project.rangeOf(question.snapshot(), colour.span);
    data.insert(data.end(), {start.line - last.line, start.character - (start.line == last.line ? last.character : 0),
                             end.character - start.character, colour.type, 0});
    last = start;
  }
  return {{"data", data}};
}

Json answerTests(Session& session, const Json& params) {
  const Question question{session, params};
  Json list = Json::array();
  for (const model::Test& test : question.snapshot().model().tests) {
    if (test.span.file != question.snapshot().root()) continue;
    list.push_back({{"name", test.name}, {"range", question.places().range(test.span)}});
  }
  return list;
}

/// A saga with errors in its flow can still be drawn, and that is when a picture helps most.
Json answerDiagram(Session& session, const Json& params) {
  const Question question{session, params};
  const Snapshot& snapshot = question.snapshot();
  if (!snapshot.earlyErrors().empty()) {
    const compiler::Diagnostic& first = snapshot.earlyErrors().front();
    return {{"problem", fmt::format("{}: {}", snapshot.placeOf(first.span), first.message)}};
  }
  std::vector<model::SagaId> sagas;
  for (const model::Saga& saga : snapshot.model().sagas) {
    if (saga.span.file == snapshot.root()) sagas.push_back(snapshot.model().sagas.idOf(saga));
  }
  if (sagas.empty()) return {{"problem", "This file declares no saga."}};
  return {{"dot", compiler::graph::renderGraph(snapshot.model(), snapshot.analysis().sources, sagas,
                                               compiler::graph::Format::Dot)}};
}

constexpr std::array answerers = std::to_array<std::pair<std::string_view, Answerer>>({
    {"textDocument/completion", answerCompletion},
    {"textDocument/hover", answerHover},
    {"textDocument/definition", answerDefinition},
    {"textDocument/references", answerReferences},
    {"textDocument/documentHighlight", answerHighlights},
    {"textDocument/prepareRename", answerPrepareRename},
    {"textDocument/rename", answerRename},
    {"textDocument/documentSymbol", answerDocumentSymbols},
    {"textDocument/formatting", answerFormatting},
    {"textDocument/codeAction", answerCodeActions},
    {"textDocument/semanticTokens/full", answerSemanticTokens},
    {"workspace/symbol", answerWorkspaceSymbols},
    {"skald/tests", answerTests},
    {"skald/diagram", answerDiagram},
});

}  // namespace

Answerer answererOf(std::string_view method) {
  const auto* const found = std::ranges::find_if(answerers, [&](const auto& row) { return row.first == method; });
  return found != answerers.end() ? found->second : nullptr;
}

Json capabilities() {
  Json offered = Json::parse(R"({
    "positionEncoding": "utf-16",
    "textDocumentSync": {"openClose": true, "change": 2, "save": true},
    "completionProvider": {"triggerCharacters": ["."]},
    "hoverProvider": true,
    "definitionProvider": true,
    "referencesProvider": true,
    "documentHighlightProvider": true,
    "renameProvider": {"prepareProvider": true},
    "documentSymbolProvider": true,
    "workspaceSymbolProvider": true,
    "documentFormattingProvider": true,
    "codeActionProvider": {"codeActionKinds": ["quickfix"]},
    "semanticTokensProvider": {"full": true, "legend": {"tokenModifiers": []}},
    "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}}
  })");
  offered["semanticTokensProvider"]["legend"]["tokenTypes"] = colourNames;
  return offered;
}

}  // namespace skald::lsp
