#include "tools/lsp/features/completion.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <sstream>

#include "compiler/source/embedded.hpp"
#include "compiler/source/unicode.hpp"
#include "tools/lsp/features/blocks.hpp"
#include "tools/lsp/features/expectation.hpp"
#include "tools/lsp/features/navigation.hpp"

namespace skald::lsp {
namespace {

using Kinds = std::initializer_list<SymbolKind>;
constexpr Kinds messageKinds{SymbolKind::Event, SymbolKind::Reply, SymbolKind::Command};

/// Gathers the names that a snapshot has for an expectation.
class Offerer {
 public:
  Offerer(const Snapshot& snapshot, const Expectation& expectation, std::vector<Offer>& offers)
      : snapshot_{snapshot},
        model_{snapshot.model()},
        expectation_{expectation},
        place_{snapshot.root(), expectation.word.begin, expectation.word.begin},
        saga_{snapshot.sagaAt(place_)},
        offers_{offers} {}

  void offer() {
    switch (expectation_.want) {
      case Want::Statement: return statements();
      case Want::Value: return values();
      case Want::Leaves:
      case Want::States: return states();
      case Want::Triggers: return triggers();
      case Want::Messages: return globals(messageKinds);
      case Want::Events: return globals({SymbolKind::Event});
      case Want::Commands: return globals({SymbolKind::Command});
      case Want::Called: return called();
      case Want::Replies: return replies();
      case Want::Answers: return globals({SymbolKind::Reply, SymbolKind::Event});
      case Want::Expected:
        return globals({SymbolKind::Saga, SymbolKind::Command, SymbolKind::Event, SymbolKind::Reply});
      case Want::Sagas: return globals({SymbolKind::Saga});
      case Want::Types: return types();
      case Want::Policies: return policies();
      case Want::EnumCases: return enumCases();
      default: return;
    }
  }

 private:
  void add(Offer offer) {
    if (labels_.insert(offer.label).second) offers_.push_back(std::move(offer));
  }

  void add(const Symbol* symbol, const std::string& prefix = {}) {
    if (symbol == nullptr) return;
    Offer offer{prefix + symbol->name(), OfferKind::Declared, symbol->kind, symbol->signature, symbol->declared->doc};
    const bool isMessage = std::ranges::count(messageKinds, symbol->kind) > 0;
    if (isMessage && expectation_.givesFields)
      offer.snippet = offer.label + fieldsOf(model_.types[*symbol->type].record);
    if (symbol->kind == SymbolKind::Function || symbol->kind == SymbolKind::Action) addBrackets(offer);
    add(std::move(offer));
  }

  void add(Span name, const std::string& prefix = {}) { add(snapshot_.symbolAt(name), prefix); }

  void addBrackets(Offer& offer) const {
    if (expectation_.hasArguments) return;
    offer.snippet = offer.label + (offer.detail.find("()") != std::string::npos ? "()" : "($0)");
  }

  /// The fields that must be given, as shorthands where the saga has them.
  [[nodiscard]] std::string fieldsOf(model::RecordId record) const {
    std::vector<std::string> fields;
    std::size_t stops = 0;
    for (const model::Field& field : model_.records[record].fields) {
      if (field.defaultValue || model_.types[field.type].kind == model::TypeKind::Optional) continue;
      const bool isHeld = saga_ != nullptr && findNamed(saga_->slots, field.name) != nullptr;
      fields.push_back(isHeld ? field.name : fmt::format("{}: ${}", field.name, ++stops));
    }
    return fields.empty() ? " {}" : fmt::format(" {{ {} }}", fmt::join(fields, ", "));
  }

  void globals(Kinds kinds) {
    const std::vector<const Symbol*> all = globalsOf(snapshot_, place_.file);
    for (const SymbolKind kind : kinds) {
      for (const Symbol* symbol : all) {
        if (symbol->kind == kind) add(symbol);
      }
    }
  }

  void library(const std::string& name, Kinds kinds, const std::string& prefix = {}) {
    for (const compiler::semantic::Unit& unit : snapshot_.analysis().units) {
      if (unit.library != name || name.empty()) continue;
      for (const Symbol& symbol : snapshot_.symbolsIn(unit.file)) {
        if (std::ranges::count(kinds, symbol.kind) > 0) add(&symbol, prefix);
      }
    }
  }

  void slots() {
    if (saga_ == nullptr) return;
    for (const model::Slot& slot : saga_->slots) add(slot.span);
  }

  void statements() {
    const auto& sight = snapshot_.analysis().names.sight;
    if (!sight || saga_ == nullptr) return;
    for (const Span name : sight->declared) {
      if (name != saga_->slots[model::keySlot].span) add(name);
    }
    for (const model::Action& action : saga_->actions) add(action.span);
    if (origin() == nullptr) return;
    for (const model::State& state : origin()->states) {
      if (state.parent) add(state.span);
    }
  }

  void values() {
    const auto& sight = snapshot_.analysis().names.sight;
    if (sight && sight->wanted) casesOf(*sight->wanted, true);
    if (sight) seen(*sight);
    if (sight ? !sight->seesGlobals : expectation_.isMember) return;
    if (!sight) slots();
    globals({SymbolKind::Constant, SymbolKind::Function, SymbolKind::Enum, SymbolKind::Record});
    for (const char* word : {"true", "false", "none"}) add({word, OfferKind::Keyword});
    for (const FileId file : snapshot_.visibleFrom(place_.file)) {
      const std::string& name = snapshot_.unitOf(file)->library;
      if (!name.empty() && name != compiler::semantic::preludeLibrary) add({name, OfferKind::Library});
    }
  }

  void seen(const compiler::semantic::Sight& sight) {
    for (const Span name : sight.declared) {
      const Symbol* symbol = snapshot_.symbolAt(name);
      if (symbol != nullptr && symbol->type == sight.wanted) add(symbol);
    }
    for (const Span name : sight.declared) add(name);
    for (const auto& [name, signature] : sight.builtIns) {
      Offer offer{.label = name,
                  .kind = signature.starts_with('(') ? OfferKind::Method : OfferKind::Variable,
                  .detail = signature};
      if (offer.kind == OfferKind::Method) addBrackets(offer);
      add(std::move(offer));
    }
    library(sight.library, {SymbolKind::Constant, SymbolKind::Function, SymbolKind::Record, SymbolKind::Enum});
    if (sight.library != "old" || origin() == nullptr) return;
    for (const model::Slot& slot : origin()->slots) add(slot.span);
  }

  /// The old version, in a `migrate` block.
  [[nodiscard]] const model::Saga* origin() const {
    const model::Migration* latest = nullptr;
    if (saga_ == nullptr || !expectation_.inMigration) return nullptr;
    for (const model::Migration& migration : saga_->migrations) {
      if (migration.span.begin < place_.begin) latest = &migration;
    }
    return latest != nullptr ? snapshot_.originOf(*saga_, *latest) : nullptr;
  }

  void casesOf(model::TypeId id, bool qualified) {
    const bool isOptional = model_.types[id].kind == model::TypeKind::Optional;
    const model::Type& type = model_.types[isOptional ? model_.types[id].element : id];
    if (type.kind != model::TypeKind::Enum) return;
    const model::Enum& choices = model_.enums[type.enumeration];
    for (const model::EnumCase& one : choices.cases) add(one.span, qualified ? choices.name + "." : "");
  }

  void enumCases() {
    const std::string name = compiler::composed(expectation_.subject.substr(expectation_.subject.find('.') + 1));
    for (const Symbol* symbol : globalsOf(snapshot_, place_.file)) {
      if (symbol->kind == SymbolKind::Enum && symbol->name() == name) casesOf(*symbol->type, false);
    }
  }

  void states() {
    for (const model::Saga& saga : model_.sagas) {
      const bool isNamed = expectation_.subject.empty() || compiler::composed(expectation_.subject) == saga.name;
      if (saga_ != nullptr ? &saga != saga_ : !isNamed) continue;
      for (const model::State& state : saga.states) {
        if (state.parent && (state.isLeaf() || expectation_.want == Want::States)) add(state.span);
      }
    }
  }

  [[nodiscard]] std::vector<model::MessageId> commandsCalledIn(Span extent) const {
    std::vector<model::MessageId> commands;
    for (const model::CallSite& site : saga_->callSites) {
      if (holds(extent, site.command.span)) commands.push_back(site.command.message);
    }
    return commands;
  }

  void called() {
    if (saga_ == nullptr) return;
    for (const auto command : commandsCalledIn(saga_->states[model::rootState].extent))
      add(model_.messages[command].span);
  }

  void answersOf(model::MessageId command, const std::set<model::MessageId>& except = {}) {
    for (const auto* answers : {&model_.messages[command].returns, &model_.messages[command].rejects}) {
      for (const model::MessageId answer : *answers) {
        if (!except.contains(answer)) add(model_.messages[answer].span);
      }
    }
  }

  /// First come the answers that the innermost state still has to handle.
  void triggers() {
    const model::State* innermost = nullptr;
    for (const model::State& state : saga_ != nullptr ? std::span{saga_->states} : std::span<const model::State>{}) {
      if (state.parent && holds(state.extent, place_)) innermost = &state;
    }
    if (innermost != nullptr) {
      std::set<model::MessageId> handled;
      for (const model::Item& item : innermost->items) {
        for (const model::Trigger& trigger : model::triggersOf(item)) handled.insert(trigger.message);
      }
      for (const model::MessageId command : commandsCalledIn(innermost->extent)) answersOf(command, handled);
    }
    globals(messageKinds);
  }

  void replies() {
    if (saga_ == nullptr) return;
    for (const model::Start& start : saga_->starts) answersOf(start.trigger.message);
    for (const model::State& state : saga_->states) {
      for (const model::Item& item : state.items) {
        for (const model::Trigger& trigger : model::triggersOf(item)) answersOf(trigger.message);
      }
    }
  }

  void types() {
    if (expectation_.isMember) return library(expectation_.subject, {SymbolKind::Record, SymbolKind::Enum});
    for (const std::string_view name : std::span{model::scalarNames}.subspan(1))
      add({std::string{name}, OfferKind::Type});
    for (const std::string name : {"list", "set", "map"}) {
      add({.label = name, .kind = OfferKind::Type, .snippet = name + (name == "map" ? "<$1, $2>" : "<$1>")});
    }
    globals({SymbolKind::Record, SymbolKind::Enum});
  }

  void policies() {
    if (expectation_.isMember) return library(expectation_.subject, {SymbolKind::Policy});
    for (const Symbol* symbol : globalsOf(snapshot_, place_.file)) {
      if (symbol->kind == SymbolKind::Policy && !snapshot_.isLibrary(symbol->span().file)) add(symbol);
    }
    library("retry", {SymbolKind::Policy}, "retry.");
  }

  const Snapshot& snapshot_;
  const model::Model& model_;
  const Expectation& expectation_;
  Span place_;
  const model::Saga* saga_;
  std::vector<Offer>& offers_;
  std::set<std::string> labels_;
};

void offerImports(Project& project, const std::string& path, const Expectation& expectation,
                  std::vector<Offer>& offers) {
  if (expectation.want == Want::Libraries) {
    for (const compiler::EmbeddedFile& library : compiler::standardLibraryFiles()) {
      offers.push_back({fmt::format("{}{}", expectation.isMember ? "" : "std.", library.name), OfferKind::Library});
    }
    return;
  }
  for (const std::string& other : project.files()) {
    const std::string relative =
        std::filesystem::path{other}.lexically_relative(std::filesystem::path{path}.parent_path());
    if (other != path && !relative.empty()) offers.push_back({escapedInString(relative), OfferKind::File});
  }
}

/// A migration also needs the saga's old version, which its file need not import.
std::vector<std::string> filesToProbe(Project& project, const std::string& path, const Expectation& expectation) {
  if (!expectation.inMigration) return {path};
  const Project::Shared snapshot = project.snapshot(path);
  const model::Saga* saga = snapshot->sagaAt({snapshot->root(), expectation.word.begin, expectation.word.begin});
  return saga != nullptr ? project.filesMentioning(path, {saga->name}) : std::vector{path};
}

}  // namespace

Completion complete(Project& project, const Document& document, Position position) {
  const std::string& path = document.file.path();
  const std::uint32_t offset = document.offsetOf(position);
  const Expectation expectation =
      expectationAt({path, document.file.text().substr(document.mark)}, {{}, offset, offset});
  Completion completion{{positionAt(document.file, expectation.word.begin + document.mark),
                         positionAt(document.file, expectation.word.end + document.mark)}};
  if (expectation.want >= Want::Libraries) {
    offerImports(project, path, expectation, completion.offers);
  } else if (!expectation.probe.empty()) {
    compiler::MemoryReader probed{&project};
    probed.put(path, expectation.probe);
    Offerer{Snapshot{filesToProbe(project, path, expectation), probed}, expectation, completion.offers}.offer();
  } else if (expectation.want != Want::Nothing) {
    Offerer{*project.snapshot(path), expectation, completion.offers}.offer();
  }
  std::set<std::string> offered{""};
  std::istringstream keywords{expectation.keywords};
  for (std::string word; std::getline(keywords, word, ',');) {
    if (offered.insert(word).second) completion.offers.push_back({word, OfferKind::Keyword});
  }
  return completion;
}

}  // namespace skald::lsp
