#include "compiler/semantic/saga_outline.hpp"

#include "compiler/model/runtime_types.hpp"

namespace skald::compiler::semantic {
namespace {

class Outliner {
 public:
  Outliner(Workspace& workspace, Declarations& declarations, SagaScope& scope)
      : workspace_{workspace}, declarations_{declarations}, scope_{scope}, saga_{scope.saga} {}

  std::vector<const ast::State*> outline(const ast::Saga& syntax) {
    declareKey(syntax);
    for (const ast::Field& field : syntax.data) declareData(field);
    declareState(syntax, std::nullopt);
    for (const ast::Action& action : syntax.actions) declareAction(action);
    for (const ast::Item& start : syntax.starts) survey(start);
    for (const ast::Migration& migration : syntax.migrations) survey(migration.body);
    for (auto& [span, site] : scope_.callSites) site = saga_.callSites.add({span});
    return std::move(states_);
  }

 private:
  void addSlot(const ast::Name& name, model::Slot slot) {
    const auto [first, isNew] = scope_.slots.try_emplace(name.text, saga_.slots.size());
    if (isNew) {
      saga_.slots.add(std::move(slot));
    } else {
      workspace_.duplicate(name, saga_.slots[first->second].span);
    }
  }

  void declareKey(const ast::Saga& syntax) {
    if (!syntax.key) {
      workspace_.error(Code::IncompleteSaga, syntax.name.span, "`{}` has no key", saga_.name).help =
          "add a line such as `key orderId: string`, naming the field that tells its instances apart";
      saga_.slots.add({});
      return;
    }
    TypeId type = declarations_.type(syntax.key->type);
    if (type != stringType && type != intType && type != uuidType && type != unknownType) {
      workspace_.error(Code::BadKey, syntax.key->type.span, "a key cannot be `{}`", workspace_.nameOf(type)).help =
          "use `string`, `int` or `uuid`";
      type = unknownType;
    }
    addSlot(syntax.key->name, {declaredBy(*syntax.key), type, model::Lookup::Key});
  }

  void declareData(const ast::Field& syntax) {
    model::Field field = declarations_.field(syntax);
    model::Slot slot{declaredBy(syntax), field.type, syntax.lookup, std::move(field.defaultValue)};
    const TypeKind kind = workspace_.kindOf(slot.type);
    if (!slot.initial && kind == TypeKind::Optional) slot.initial = Value{};
    if (!slot.initial && (workspace_.isSequence(slot.type) || kind == TypeKind::Map)) {
      slot.initial = Value::collection(model::runtimeKind(kind));
    }
    if (syntax.lookup != model::Lookup::None && !workspace_.canBeKey(workspace_.contentOf(slot.type))) {
      workspace_.error(Code::BadKey, syntax.lookupSpan, "`{}` cannot be indexed", workspace_.nameOf(slot.type)).help =
          "use a scalar such as `string`, `int` or `uuid`, or an enum";
    } else if (syntax.lookup == model::Lookup::Unique && slot.initial && !slot.initial->isNone()) {
      workspace_.error(Code::BadKey, syntax.lookupSpan, "a `unique` field cannot have a default").help =
          "every instance would hold the same value; make it optional instead";
    }
    if (syntax.wireName)
      workspace_.error(Code::Misplaced, syntax.name.span, "`data` is never on the wire, so it takes no `@name`");
    addSlot(syntax.name, std::move(slot));
  }

  void declareState(const ast::State& syntax, std::optional<StateId> parent) {
    model::State state{declaredBy(syntax), syntax.kind, syntax.extent};
    state.parent = state.isFinal() ? model::rootState : parent;
    state.waitForever = syntax.waitForever;
    const StateId id = saga_.states.add(std::move(state));
    states_.push_back(&syntax);
    if (parent) {
      saga_.states[*saga_.states[id].parent].children.push_back(id);
      const auto [first, isNew] = scope_.states.try_emplace(syntax.name.text, id);
      if (!isNew) workspace_.duplicate(syntax.name, saga_.states[first->second].span);
    }
    survey(syntax.entry);
    if (syntax.exit) survey(*syntax.exit);
    for (const ast::Item& item : syntax.items) survey(item);
    for (const ast::Deadline& deadline : syntax.deadlines) survey(deadline.body);
    for (const ast::State& child : syntax.children) declareState(child, id);
  }

  void declareAction(const ast::Action& syntax) {
    const auto [first, isNew] = scope_.actions.try_emplace(syntax.name.text, ActionEntry{&syntax});
    if (isNew) {
      first->second.id = saga_.actions.add({declaredBy(syntax)});
      survey(syntax.body);
    } else {
      workspace_.duplicate(syntax.name, first->second.syntax->name.span);
    }
  }

  /// A name that is no message is reported when its body is checked.
  std::optional<MessageId> findMessage(const ast::Name& name) {
    const Declaration* found = declarations_.find(Space::Types, name);
    if (found != nullptr && found->kind == DeclarationKind::Message) return MessageId{found->row};
    scope_.hasUnknownMessage = true;
    return std::nullopt;
  }

  [[nodiscard]] std::vector<MessageId> answersOf(MessageId command) const {
    std::vector<MessageId> answers = workspace_.model.messages[command].returns;
    std::ranges::copy(workspace_.model.messages[command].rejects, std::back_inserter(answers));
    return answers;
  }

  void survey(const ast::Item& item) {
    for (const ast::Trigger& trigger : item.triggers) {
      const std::optional<MessageId> message = findMessage(trigger.message);
      if (!message || (item.kind != ast::ItemKind::On && item.kind != ast::ItemKind::All)) continue;
      for (const MessageId answer : answersOf(*message)) scope_.repliable.insert(answer);
    }
    survey(item.body);
  }

  void survey(const ast::Block& body) {
    ast::forEachStatement(body, [&](const ast::Statement& statement) {
      const auto* call = std::get_if<ast::Call>(&statement.node);
      if (call == nullptr) return;
      scope_.callSites.try_emplace(statement.span);
      const std::optional<MessageId> command = findMessage(call->command.name);
      if (!command) return;
      if (call->undo) scope_.undoable.insert(*command);
      if (!scope_.called.insert(*command).second) return;
      for (const MessageId answer : answersOf(*command)) scope_.askedBy[answer].push_back(*command);
    });
  }

  Workspace& workspace_;
  Declarations& declarations_;
  SagaScope& scope_;
  model::Saga& saga_;
  std::vector<const ast::State*> states_;
};

}  // namespace

std::vector<const ast::State*> outlineSaga(Workspace& workspace, Declarations& declarations, const ast::Saga& syntax,
                                           SagaScope& scope) {
  return Outliner{workspace, declarations, scope}.outline(syntax);
}

}  // namespace skald::compiler::semantic
