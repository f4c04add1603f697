#include "tools/lsp/project/snapshot.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "compiler/source/unicode.hpp"

namespace skald::lsp {
namespace {

using Reads = std::map<std::string, std::optional<std::string>>;

std::optional<std::string> bytesOf(const Result<std::string>& read) {
  return read ? std::optional{*read} : std::nullopt;
}

class RecordingReader final : public compiler::FileReader {
 public:
  RecordingReader(const FileReader& below, Reads& reads) : below_{below}, reads_{reads} {}

  [[nodiscard]] Result<std::string> read(const std::string& path) const override {
    Result<std::string> bytes = below_.read(path);
    reads_[path] = bytesOf(bytes);
    return bytes;
  }
  [[nodiscard]] Result<std::vector<std::string>> expand(const std::string& path) const override {
    return std::vector{path};
  }
  [[nodiscard]] std::string identity(const std::string& path) const override { return below_.identity(path); }

 private:
  const FileReader& below_;
  Reads& reads_;
};

}  // namespace

Snapshot::Snapshot(const std::vector<std::string>& paths, const compiler::FileReader& reader) {
  analysis_ = compiler::analyse(paths, RecordingReader{reader, reads_});
  earlyErrors_ = analysis_.diagnostics;
  for (const compiler::semantic::Unit& unit : analysis_.units) units_[unit.file] = &unit;
  const std::string first = reader.identity(paths.front());
  for (const SourceFile& file : analysis_.sources) {
    const FileId id = analysis_.sources.idOf(file);
    identities_.push_back(isLibrary(id) ? file.path() : reader.identity(file.path()));
    // The compiler takes a copy of a library for that library.
    if (isLibrary(id) ? reads_[paths.front()] == file.text() : identities_.back() == first) root_ = id;
  }
  symbols_ = symbolsOf(analysis_);
  mentions_ = std::move(analysis_.names.mentions);
  for (const Symbol& symbol : symbols_) mentions_.push_back({symbol.span(), symbol.span()});
  for (const model::Saga& saga : model().sagas) {
    for (const model::Migration& migration : saga.migrations) {
      if (const model::Saga* origin = originOf(saga, migration)) mentionOldNames(*origin, migration);
    }
  }
  for (const compiler::semantic::Unit& unit : analysis_.units) {
    for (const compiler::ast::Choreography& choreography : unit.syntax.choreographies) mentionNamesIn(choreography);
  }
  std::erase_if(mentions_, [&](const Mention& mention) { return symbolAt(mention.target) == nullptr; });
  std::ranges::sort(mentions_, {}, [](const Mention& one) { return std::tuple{one.span, !one.isLabel, one.target}; });
  mentions_.erase(std::ranges::unique(mentions_).begin(), mentions_.end());
}

void Snapshot::mentionOldNames(const model::Saga& origin, const model::Migration& migration) {
  for (const model::StateMapping& mapping : migration.states) {
    if (const auto* state = findNamed(origin.states, mapping.from))
      mentions_.push_back({mapping.fromSpan, state->span});
  }
  const std::optional<Span> body = bracesAfter(migration.span);
  const std::span<const Lexeme> rest = lexemesAfter(migration.span);
  for (std::size_t index = 2; body && index < rest.size() && rest[index].begin < body->end; ++index) {
    const bool isRead = rest[index - 1].text == "." && rest[index - 2].text == "old";
    const auto* slot = findNamed(origin.slots, compiler::composed(rest[index].text));
    if (slot == nullptr || (!isRead && rest[index - 1].text != "drop")) continue;
    mentions_.push_back({{body->file, rest[index].begin, rest[index].end()}, slot->span});
  }
}

/// Its key stands for that field in each of its messages, and a participant for the service of that name.
void Snapshot::mentionNamesIn(const compiler::ast::Choreography& choreography) {
  for (const FileId file : visibleFrom(choreography.name.span.file)) {
    for (const Symbol& service : symbolsIn(file)) {
      if (service.kind != SymbolKind::Service) continue;
      for (const compiler::ast::Reaction& reaction : choreography.reactions) {
        if (reaction.participant.text == service.name())
          mentions_.push_back({reaction.participant.span, service.span()});
      }
    }
  }
  const std::optional<Span> body = bracesAfter(choreography.name.span);
  if (!body || choreography.keys.empty()) return;
  std::set<Span> fields;
  for (const Mention& mention : mentions_) {
    const Symbol* message = holds(*body, mention.span) ? symbolAt(mention.target) : nullptr;
    if (message == nullptr || message->kind < SymbolKind::Event || message->kind > SymbolKind::Reply) continue;
    const model::Record& record = model().records[model().types[*message->type].record];
    if (const model::Field* field = findNamed(record.fields, choreography.keys.front().text))
      fields.insert(field->span);
  }
  if (!fields.empty()) mentions_.push_back({choreography.keys.front().span, *fields.begin()});
  for (const Span field : fields) analysis_.names.namesakes.emplace_back(*fields.begin(), field);
}

std::string Snapshot::placeOf(Span span) const {
  const SourceFile& file = source(span.file);
  return fmt::format("{}:{}", std::filesystem::path{file.path()}.filename().string(), file.lineOf(span.begin));
}

bool Snapshot::isCurrent(const compiler::FileReader& reader) const {
  return std::ranges::all_of(reads_, [&](const auto& read) { return bytesOf(reader.read(read.first)) == read.second; });
}

const compiler::semantic::Unit* Snapshot::unitOf(FileId file) const {
  const auto found = units_.find(file);
  return found != units_.end() ? found->second : nullptr;
}

std::optional<FileId> Snapshot::targetOf(const compiler::ast::Import& import) const {
  const auto path = std::filesystem::path{source(import.path.span.file).path()}.parent_path() / import.path.text;
  const auto found = std::ranges::find(
      identities_, import.standard ? import.path.text : compiler::DiskReader{}.identity(path.lexically_normal()));
  if (found == identities_.end()) return std::nullopt;
  return FileId{static_cast<std::uint32_t>(found - identities_.begin())};
}

std::span<const FileId> Snapshot::visibleFrom(FileId file) const {
  const auto found = analysis_.names.visible.find(file);
  return found != analysis_.names.visible.end() ? std::span<const FileId>{found->second} : std::span<const FileId>{};
}

bool Snapshot::sees(FileId file, FileId other) const { return std::ranges::count(visibleFrom(file), other) > 0; }

bool Snapshot::meet(FileId one, FileId other) const {
  const auto folderOf = [&](FileId file) {
    return std::string_view{identityOf(file)}.substr(0, identityOf(file).rfind('/'));
  };
  return folderOf(one) == folderOf(other) || std::ranges::any_of(units_, [&](const auto& unit) {
           return sees(unit.first, one) && sees(unit.first, other);
         });
}

const compiler::Diagnostics& Snapshot::diagnostics() const {
  if (!std::exchange(finished_, true)) compiler::finishChecks(analysis_);
  return analysis_.diagnostics;
}

std::span<const Symbol> Snapshot::symbolsIn(FileId file) const {
  return std::ranges::equal_range(symbols_, file, {}, [](const Symbol& symbol) { return symbol.span().file; });
}

const Symbol* Snapshot::symbolAt(Span name) const {
  const auto found = std::ranges::lower_bound(symbols_, name, {}, &Symbol::span);
  return found != symbols_.end() && found->span() == name ? &*found : nullptr;
}

std::span<const Mention> Snapshot::mentionsAt(Span cursor) const {
  const auto after =
      std::ranges::upper_bound(mentions_, Span{cursor.file, cursor.begin, UINT32_MAX}, {}, &Mention::span);
  if (after == mentions_.begin() || !holds((after - 1)->span, cursor)) return {};
  return std::ranges::equal_range(mentions_, (after - 1)->span, {}, &Mention::span);
}

const model::Saga* Snapshot::sagaAt(Span place) const {
  for (const model::Saga& saga : model().sagas) {
    if (holds(saga.states[model::rootState].extent, place)) return &saga;
  }
  return nullptr;
}

const model::Saga* Snapshot::originOf(const model::Saga& saga, const model::Migration& migration) const {
  const model::Saga* origin = nullptr;
  for (const model::Saga& other : model().sagas) {
    if (&other == &saga || other.name != saga.name || other.version != migration.from) continue;
    if (sees(saga.span.file, other.span.file)) return &other;
    if (meet(saga.span.file, other.span.file)) origin = &other;
  }
  return origin;
}

const std::vector<Lexeme>& Snapshot::lexemes(FileId file) const {
  const auto [entry, isNew] = lexemes_.try_emplace(file);
  if (isNew) entry->second = compiler::lex(source(file).text());
  return entry->second;
}

std::span<const Lexeme> Snapshot::lexemesAfter(Span span) const {
  const std::vector<Lexeme>& all = lexemes(span.file);
  return {std::ranges::lower_bound(all, span.end, {}, &Lexeme::begin), all.end()};
}

std::optional<Span> Snapshot::bracesAfter(Span head) const {
  std::optional<std::uint32_t> begin;
  int depth = 0;
  for (const Lexeme& lexeme : lexemesAfter(head)) {
    if (lexeme.kind == LexemeKind::Comment || lexeme.kind == LexemeKind::Text) continue;
    const std::string_view text = lexeme.text;
    if (begin) {
      depth += (text == "{" || text == "${" ? 1 : 0) - (text == "}" ? 1 : 0);
      if (depth == 0) return Span{head.file, *begin, lexeme.end()};
    } else if (text == "{") {
      begin = lexeme.begin;
      depth = 1;
    } else if (text == "(" || text == ")") {
      depth += text == "(" ? 1 : -1;
    } else if (depth == 0 && text != "version" && text != "retry" &&
               (lexeme.kind == LexemeKind::Keyword || lexeme.startsLine || text == "=" || text == "}")) {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace skald::lsp
