#include "tools/lsp/project/symbols.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "compiler/source/unicode.hpp"

namespace skald::lsp {
namespace {

using compiler::Span;

class SymbolCollector {
 public:
  explicit SymbolCollector(const compiler::Analysis& analysis) : analysis_{analysis}, model_{analysis.model} {}

  std::vector<Symbol> collect() {
    addMessages();
    addTypes();
    addValues();
    for (const model::Saga& saga : model_.sagas) addSaga(saga);
    for (const model::Choreography& one : model_.choreographies) add(SymbolKind::Choreography, one, "choreography");
    for (const model::Local& local : model_.locals) {
      // The checker also makes locals of its own.
      const bool isWritten = compiler::composed(textOf(analysis_.sources, local.span)) == local.name;
      if (isWritten && !oldFields_.contains(local.span)) addTyped(SymbolKind::Local, local, local.type);
    }
    // A message and its record share a name, and the message comes first.
    std::ranges::sort(symbols_, {}, [](const Symbol& symbol) { return std::pair{symbol.span(), symbol.kind}; });
    const auto repeats = std::ranges::unique(symbols_, {}, &Symbol::span);
    symbols_.erase(repeats.begin(), repeats.end());
    return std::move(symbols_);
  }

 private:
  Symbol& add(SymbolKind kind, const model::Declared& declared, std::string_view word,
              const model::Declared* owner = nullptr) {
    const std::string signature = fmt::format("{}{}{}", word, word.empty() ? "" : " ", declared.name);
    return symbols_.emplace_back(Symbol{kind, &declared, signature, owner});
  }

  Symbol& addTyped(SymbolKind kind, const model::Declared& declared, model::TypeId type, std::string_view word = {},
                   const model::Declared* owner = nullptr) {
    Symbol& symbol = add(kind, declared, word, owner);
    symbol.signature += ": " + model_.nameOf(type);
    symbol.type = type;
    return symbol;
  }

  void addMessages() {
    for (const model::Service& service : model_.services) add(SymbolKind::Service, service, "service");
    std::map<model::MessageId, std::pair<std::string_view, const model::Declared*>> answers;
    for (const model::Message& command : model_.messages) {
      for (const model::MessageId reply : command.returns) answers.try_emplace(reply, "returns", &command);
      for (const model::MessageId reply : command.rejects) answers.try_emplace(reply, "rejects", &command);
    }
    for (const model::Message& message : model_.messages) {
      if (message.kind == model::MessageKind::Event) {
        add(SymbolKind::Event, message, "event");
      } else if (message.kind == model::MessageKind::Command) {
        add(SymbolKind::Command, message, "command", message.service ? &model_.services[*message.service] : nullptr);
      } else {
        const auto& [word, command] = answers[model_.messages.idOf(message)];
        add(SymbolKind::Reply, message, word, command);
      }
      symbols_.back().type = model_.records[message.record].type;
    }
  }

  void addTypes() {
    for (const model::Record& record : model_.records) {
      add(SymbolKind::Record, record, "type").type = record.type;
      for (const model::Field& field : record.fields) addTyped(SymbolKind::Field, field, field.type, {}, &record);
    }
    for (const model::Enum& choices : model_.enums) {
      add(SymbolKind::Enum, choices, "enum").type = choices.type;
      for (const model::EnumCase& one : choices.cases) {
        add(SymbolKind::EnumCase, one, {}, &choices).signature = choices.name + "." + one.name;
      }
    }
  }

  [[nodiscard]] std::string brief(Span span) const {
    constexpr std::size_t longest = 80;
    const std::string_view text = textOf(analysis_.sources, span);
    return text.size() > longest || text.find_first_of("\r\n") != std::string_view::npos ? "..." : std::string{text};
  }

  void addValues() {
    std::map<Span, std::string> bodies;
    for (const compiler::semantic::Unit& unit : analysis_.units) {
      for (const auto& constant : unit.syntax.constants)
        bodies[constant.name.span] = " = " + brief(constant.value.span);
      for (const auto& policy : unit.syntax.policies) {
        std::vector<std::string> settings;
        settings.reserve(policy.settings.size());
        for (const auto& [name, value] : policy.settings) settings.push_back(name.text + " " + brief(value.span));
        bodies[policy.name.span] = fmt::format(" {{ {} }}", fmt::join(settings, ", "));
      }
    }
    for (const model::Policy& policy : model_.policies) {
      add(SymbolKind::Policy, policy, "policy").signature += bodies[policy.span];
    }
    for (const model::Constant& constant : model_.constants) {
      if (bodies.contains(constant.span)) {
        addTyped(SymbolKind::Constant, constant, constant.type, "const").signature += bodies[constant.span];
      } else {
        addTyped(SymbolKind::Local, constant, constant.type);
      }
    }
    for (const model::Function& function : model_.functions) {
      Symbol& symbol = add(SymbolKind::Function, function, "fn");
      symbol.signature += parametersOf(function.parameters) + " -> " + model_.nameOf(function.result);
      symbol.type = function.result;
    }
  }

  [[nodiscard]] std::string parametersOf(const std::vector<model::LocalId>& locals) const {
    std::vector<std::string> written;
    written.reserve(locals.size());
    for (const model::LocalId local : locals) {
      written.push_back(model_.locals[local].name + ": " + model_.nameOf(model_.locals[local].type));
    }
    return fmt::format("({})", fmt::join(written, ", "));
  }

  void addSaga(const model::Saga& saga) {
    constexpr std::array<std::string_view, 5> stateWords{"", "state", "manual state", "success", "failure"};
    constexpr std::array<std::string_view, 4> lookupWords{"", "", " unique", " indexed"};
    add(SymbolKind::Saga, saga, "saga").signature += fmt::format(" version {}", saga.version);
    for (const model::Slot& slot : saga.slots) {
      if (slot.name.empty()) continue;
      addTyped(SymbolKind::Slot, slot, slot.type, slot.lookup == model::Lookup::Key ? "key" : "", &saga).signature +=
          lookupWords.at(static_cast<std::size_t>(slot.lookup));
    }
    for (const model::State& state : saga.states) {
      if (!state.parent) continue;
      add(SymbolKind::State, state, stateWords.at(static_cast<std::size_t>(state.kind)), &saga.states[*state.parent]);
    }
    for (const model::Action& action : saga.actions) {
      add(SymbolKind::Action, action, "action", &saga).signature += parametersOf(action.parameters);
    }
    for (const model::Deadline& deadline : saga.deadlines) {
      add(SymbolKind::Deadline, deadline, "deadline", &saga.states[deadline.owner]);
    }
    for (const model::Migration& migration : saga.migrations) {
      for (const model::OldField& read : migration.reads) oldFields_.insert(model_.locals[read.local].span);
    }
  }

  const compiler::Analysis& analysis_;
  const model::Model& model_;
  std::vector<Symbol> symbols_;
  std::set<Span> oldFields_;
};

}  // namespace

std::vector<Symbol> symbolsOf(const compiler::Analysis& analysis) { return SymbolCollector{analysis}.collect(); }

}  // namespace skald::lsp
