#include <set>

#include "compiler/semantic/declarations.hpp"
#include "compiler/source/embedded.hpp"
#include "runtime/core/mix.hpp"

namespace skald::compiler::semantic {
namespace {

std::string_view withArticle(MessageKind kind) {
  constexpr std::array<std::string_view, 3> words{"an event", "a command", "a reply"};
  return words.at(static_cast<std::size_t>(kind));
}

std::uint32_t versionOf(const Declaration& saga) { return static_cast<const ast::Saga*>(saga.syntax)->version; }

}  // namespace

void Declarations::open(const Unit& unit) {
  unit_ = &unit;
  wireNames_.clear();
  scopes_[unit.file] = {.library = unit.library, .imports = unit.imports};
  if (!unit.library.empty()) libraries_.emplace(unit.library, unit.file);
  visible_ = visibleFrom(unit.file);
  if (unit.library != preludeLibrary) visible_.push_back({libraries_.at(std::string{preludeLibrary}), UINT32_MAX});
}

std::vector<Declarations::Visible> Declarations::visibleFrom(FileId file) {
  std::vector<Visible> files{{file, 0}};
  std::set<FileId> seen{file};
  for (std::size_t next = 0; next < files.size(); ++next) {
    const Visible importer = files[next];
    for (const FileId import : scopes_[importer.file].imports) {
      if (seen.insert(import).second) files.push_back({import, importer.distance + 1});
    }
  }
  return files;
}

void Declarations::prefer(std::optional<FileId> file) {
  preferred_ = file ? visibleFrom(*file) : std::vector<Visible>{};
}

std::vector<FileId> Declarations::visibleFiles() const {
  std::vector<FileId> files;
  files.reserve(visible_.size());
  for (const Visible& visible : visible_) files.push_back(visible.file);
  return files;
}

bool Declarations::importsLibrary(const std::string& name) const {
  const auto library = libraries_.find(name);
  if (library == libraries_.end()) return false;
  return name == "retry" || std::ranges::find(visible_, library->second, &Visible::file) != visible_.end();
}

/// The nearest file wins, so a file may declare its own shape of a message that an import also declares.
Declaration* Declarations::lookUp(Space space, const ast::Name& name) {
  if (const std::size_t dot = name.text.find('.'); dot != std::string::npos) {
    const std::string library = name.text.substr(0, dot);
    if (!importsLibrary(library)) return nullptr;
    const Names<Declaration*>& names = namesIn(libraries_.at(library), space);
    const auto entry = names.find(name.text.substr(dot + 1));
    return entry != names.end() ? entry->second : nullptr;
  }
  Declaration* preferred = space == Space::Sagas ? nullptr : lookUp(space, name, preferred_);
  return preferred != nullptr ? preferred : lookUp(space, name, visible_);
}

Declaration* Declarations::lookUp(Space space, const ast::Name& name, const std::vector<Visible>& files) {
  Declaration* found = nullptr;
  std::uint32_t distance = 0;
  for (const Visible& visible : files) {
    if (found != nullptr && visible.distance > distance && space != Space::Sagas) break;
    const Names<Declaration*>& names = namesIn(visible.file, space);
    const auto entry = names.find(name.text);
    if (entry == names.end()) continue;
    if (found == nullptr || (space == Space::Sagas && versionOf(*entry->second) > versionOf(*found))) {
      found = entry->second;
      distance = visible.distance;
    } else if (space != Space::Sagas && (found->hash != entry->second->hash || found->links != entry->second->links)) {
      Diagnostic& error = workspace_.error(Code::DuplicateName, name.span, "two imports differ on `{}`", name.text);
      error.labels = {{found->syntax->name.span, "one is here"}, {entry->second->syntax->name.span, "one is here"}};
      error.help = "declare it in this file, or once in a file that both import";
      break;
    }
  }
  return found;
}

void Declarations::declare(DeclarationKind kind, Space space, const ast::Header& syntax, std::uint32_t row) {
  Declaration& declaration = all_.emplace_back(Declaration{kind, &syntax, row});
  bySyntax_[&syntax] = &declaration;
  const auto [entry, isNew] = namesIn(unit_->file, space).try_emplace(syntax.name.text, &declaration);
  if (isNew) return;
  const auto [first, second] = std::minmax(entry->second->syntax->name.span, syntax.name.span);
  workspace_.duplicate({syntax.name.text, second}, first);
}

void Declarations::use(Declaration& declaration, Span span) {
  if (declaration.progress == Declaration::Progress::Pending) {
    if (const Workspace::Descent descent{workspace_, span}; !descent.tooDeep()) resolve(declaration);
  } else if (declaration.progress == Declaration::Progress::Underway) {
    Diagnostic& error =
        workspace_.error(Code::Recursion, span, "`{}` depends on itself", declaration.syntax->name.text);
    error.labels.push_back({declaration.syntax->name.span, "it is declared here"});
    if (declaration.kind == DeclarationKind::Constant) return;
    error.help = declaration.kind == DeclarationKind::Function
                     ? "a function cannot call itself; use `map`, `filter` or `sum` over a list or `range(n)`"
                     : "nothing may contain itself; refer to the inner one by an id, or pass it as `json`";
  }
}

const Declaration* Declarations::find(Space space, const ast::Name& name) {
  Declaration* declaration = lookUp(space, name);
  if (declaration == nullptr) return nullptr;
  workspace_.noteMention(name.span, declaration->syntax->name.span);
  use(*declaration, name.span);
  if (current_ != nullptr) current_->uses.insert(declaration->hash);
  if (current_ != nullptr && current_->kind == DeclarationKind::Saga) current_->uses.insert(declaration->links);
  return declaration;
}

const Declaration* Declarations::need(Space space, const ast::Name& name, std::string_view what) {
  const Declaration* declaration = find(space, name);
  if (declaration == nullptr) reportUnknown(space, name, what, Suggestion{name.text});
  return declaration != nullptr && declaration->progress == Declaration::Progress::Done ? declaration : nullptr;
}

Diagnostic& Declarations::reportUnknown(Space space, const ast::Name& name, std::string_view what,
                                        Suggestion suggestion) {
  Diagnostic& error = workspace_.error(Code::UnknownName, name.span, "there is no {} `{}`", what, name.text);
  const std::string library = name.text.substr(0, name.text.find('.'));
  const bool isLibrary = std::ranges::count(standardLibraryFiles(), library, &EmbeddedFile::name) > 0;
  if (isLibrary && !importsLibrary(library)) {
    error.help = fmt::format("add `import std.{}` at the top of the file", library);
    error.fix = Edit{{name.span.file, 0, 0}, fmt::format("import std.{}\n", library)};
    return error;
  }
  for (const Visible& visible : visible_) workspace_.consider(suggestion, namesIn(visible.file, space));
  if (const std::string qualifier = space == Space::Policies ? "retry" : library; importsLibrary(qualifier)) {
    for (const auto& [member, meaning] : namesIn(libraries_.at(qualifier), space)) {
      suggestion.consider(fmt::format("{}.{}", qualifier, member));
      if (member == name.text) error.help = fmt::format("write `{}.{}`", qualifier, member);
    }
  }
  if (error.help.empty()) suggestion.offer(error, name.span);
  return error;
}

std::optional<MessageId> Declarations::message(const ast::Name& name) {
  const Declaration* declaration = need(Space::Types, name, "message");
  if (declaration == nullptr) return std::nullopt;
  if (declaration->kind == DeclarationKind::Message) return MessageId{declaration->row};
  Diagnostic& error = workspace_.error(Code::WrongKind, name.span, "`{}` is a type, not a message", name.text);
  error.labels.push_back({declaration->syntax->name.span, "it is declared here"});
  error.help = "a message is declared with `event`, `command`, `returns` or `rejects`";
  return std::nullopt;
}

std::optional<MessageId> Declarations::message(const ast::Name& name, MessageKind kind, std::string_view usedBy) {
  const std::optional<MessageId> id = message(name);
  if (!id || workspace_.model.messages[*id].kind == kind) return id;
  const model::Message& found = workspace_.model.messages[*id];
  Diagnostic& error = workspace_.error(Code::WrongMessageKind, name.span, "`{}` takes {}, but `{}` is {}", usedBy,
                                       withArticle(kind), name.text, withArticle(found.kind));
  error.labels.push_back({found.span, "it is declared here"});
  error.help = "`publish` takes an event, `call` and `send` take a command, and `reply` answers a command";
  return std::nullopt;
}

void Declarations::beginSaga(const ast::Saga& syntax) {
  current_ = &all_.emplace_back(Declaration{DeclarationKind::Saga, &syntax, 0, Declaration::Progress::Done});
}

void Declarations::endSaga(model::SagaId id) {
  Declaration& saga = *std::exchange(current_, nullptr);
  saga.row = id.index;
  workspace_.model.sagas[id].fingerprint = fmt::format("{:016x}", hashOf(saga));
  Declaration*& highest = namesIn(unit_->file, Space::Sagas)[saga.syntax->name.text];
  if (highest == nullptr || versionOf(saga) > versionOf(*highest)) highest = &saga;
}

std::uint64_t Declarations::hashOf(const Declaration& declaration) {
  std::uint64_t hash = declaration.syntax->digest;
  for (const std::uint64_t used : declaration.uses) hash = mix(hash, used);
  return hash;
}

}  // namespace skald::compiler::semantic
