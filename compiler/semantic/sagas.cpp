#include "compiler/semantic/sagas.hpp"

#include "compiler/semantic/routes.hpp"
#include "compiler/semantic/saga_outline.hpp"
#include "compiler/semantic/statements.hpp"

namespace skald::compiler::semantic {
namespace {

using ast::ItemKind;

BodyKind bodyKindOf(model::StateKind kind) {
  if (kind == model::StateKind::Success) return BodyKind::Success;
  return kind == model::StateKind::Failure ? BodyKind::Failure : BodyKind::Ordinary;
}

class SagaChecker {
 public:
  SagaChecker(Workspace& workspace, Declarations& declarations, model::Saga& saga)
      : workspace_{workspace}, declarations_{declarations}, saga_{saga}, scope_{saga} {}

  void check(const ast::Saga& syntax) {
    const std::vector<const ast::State*> states = outlineSaga(workspace_, declarations_, syntax, scope_);
    for (const ast::Action& action : syntax.actions)
      body().effectsOf(scope_.actions.at(action.name.text), action.name.span);
    if (syntax.starts.empty()) {
      workspace_.error(Code::IncompleteSaga, syntax.name.span, "nothing starts `{}`", saga_.name).help =
          "add `start on SomeEvent { goto FirstState }`";
    }
    for (const ast::Item& start : syntax.starts) checkStart(start);
    for (std::uint32_t index = 0; index < states.size(); ++index) checkState(*states[index], StateId{index});
    for (const ast::Invariant& invariant : syntax.invariants) {
      saga_.invariants.push_back({invariant.span, invariant.text, body().condition(invariant.condition)});
    }
    for (const ast::Assumption& assumption : syntax.assumptions) checkAssumption(assumption);
    for (const ast::Migration& migration : syntax.migrations) checkMigration(migration);
    checkRoutes(workspace_, declarations_, syntax, scope_);
  }

 private:
  Statements body(BodyKind kind = BodyKind::Ordinary) { return {workspace_, declarations_, scope_, kind}; }

  /// Binds the message's name even if the message is unknown, so that its uses add no errors.
  std::optional<model::Trigger> trigger(const ast::Trigger& syntax, Expressions& expressions) {
    const std::optional<MessageId> message = declarations_.message(syntax.message);
    std::optional<LocalId> binding;
    if (syntax.binding) {
      if (const auto first = expressions.findLocal(syntax.binding->text)) {
        workspace_.duplicate(*syntax.binding, workspace_.model.locals[*first].span);
      }
      binding = expressions.bind(*syntax.binding, message ? workspace_.model.recordOf(*message).type : unknownType);
    }
    return message ? std::optional{model::Trigger{*message, syntax.message.span, binding}} : std::nullopt;
  }

  std::vector<model::Trigger> triggers(const ast::Item& item, Expressions& expressions) {
    std::vector<model::Trigger> checked;
    std::map<MessageId, Span> listed;
    for (const ast::Trigger& syntax : item.triggers) {
      if (syntax.binding && item.triggers.size() > 1 && item.kind != ItemKind::All) {
        workspace_.error(Code::NotAllowedHere, syntax.binding->span, "one of several messages cannot have a name")
            .help = "give each message its own line, or wait for all of them with `on all`";
      }
      const std::optional<model::Trigger> one = trigger(syntax, expressions);
      if (!one) continue;
      if (const auto [first, isNew] = listed.try_emplace(one->message, one->span); !isNew) {
        Diagnostic& error =
            workspace_.error(Code::DuplicateName, one->span, "`{}` is listed twice", syntax.message.text);
        error.labels.push_back({first->second, "it is first listed here"});
      }
      checked.push_back(*one);
    }
    if (item.kind != ItemKind::All) expressions.requests = requestsAnsweredBy(checked);
    return checked;
  }

  [[nodiscard]] std::vector<MessageId> requestsAnsweredBy(const std::vector<model::Trigger>& messages) const {
    std::set<MessageId> commands;
    for (const model::Trigger& one : messages) {
      const auto askers = scope_.askedBy.find(one.message);
      if (askers == scope_.askedBy.end()) return {};
      // Two are enough to show that `request` is ambiguous.
      commands.insert({askers->second.front(), askers->second.back()});
    }
    return {commands.begin(), commands.end()};
  }

  model::OnFault onFault(const ast::Item& item, Expressions& expressions) {
    model::OnFault node;
    for (const ast::Trigger& named : item.triggers) {
      const std::optional<MessageId> command = declarations_.message(named.message, MessageKind::Command, "on fault");
      if (!command) continue;
      scope_.requireCalled(workspace_, *command, named.message.span);
      node.commands.push_back({*command, named.message.span});
      expressions.requests.push_back(*command);
    }
    if (item.fault)
      node.binding = expressions.bind(*item.fault, workspace_.model.recordOf(workspace_.model.fault).type);
    return node;
  }

  decltype(model::Item::node) itemHead(const ast::Item& item, Statements& statements) {
    Expressions& expressions = statements.expressions;
    switch (item.kind) {
      case ItemKind::On: return model::OnMessage{triggers(item, expressions)};
      case ItemKind::All: return model::OnAll{triggers(item, expressions)};
      case ItemKind::Done: return model::OnDone{};
      case ItemKind::Settled: return model::OnSettled{};
      case ItemKind::Fault: return onFault(item, expressions);
      case ItemKind::When: return model::When{statements.condition(*item.expression)};
      case ItemKind::After:
        return model::Timer{model::TimerKind::After, expressions.check(*item.expression, durationType)};
      case ItemKind::At: return model::Timer{model::TimerKind::At, expressions.check(*item.expression, timestampType)};
      case ItemKind::Every:
        return model::Timer{model::TimerKind::Every,
                            expressions.checkPositive(*item.expression, durationType, "the period of `every`")};
      case ItemKind::Defer: return model::Dispose{model::Disposal::Defer, triggers(item, expressions)};
      case ItemKind::Ignore: return model::Dispose{model::Disposal::Ignore, triggers(item, expressions)};
      default: return model::Dispose{model::Disposal::Reject, triggers(item, expressions)};
    }
  }

  model::Item checkItem(const ast::Item& syntax, BodyKind kind) {
    Statements statements = body(kind);
    model::Item item{syntax.span, syntax.doc, itemHead(syntax, statements)};
    const bool takesGuard = syntax.kind < ItemKind::When || syntax.kind > ItemKind::Every;
    if (takesGuard && syntax.expression) item.guard = statements.condition(*syntax.expression);
    item.body = statements.block(syntax.body);
    if (statements.expressions.readsRequest) item.request = statements.expressions.requests.front();
    return item;
  }

  void checkStart(const ast::Item& syntax) {
    Statements statements = body(BodyKind::Start);
    const std::vector<model::Trigger> messages = triggers(syntax, statements.expressions);
    statements.expressions.requests.clear();
    model::Start start{syntax.span, syntax.doc};
    if (syntax.expression) start.guard = statements.condition(*syntax.expression);
    start.body = statements.block(syntax.body);
    for (const model::Trigger& message : messages) {
      start.trigger = message;
      saga_.starts.push_back(start);
    }
  }

  void checkState(const ast::State& syntax, StateId id) {
    const BodyKind kind = bodyKindOf(syntax.kind);
    model::State& state = saga_.states[id];
    state.entry = body(kind).block(syntax.entry);
    if (syntax.exit) state.exit = body(BodyKind::Exit).block(*syntax.exit);
    for (const ast::Item& item : syntax.items) state.items.push_back(checkItem(item, kind));
    for (const ast::Deadline& deadline : syntax.deadlines) checkDeadline(deadline, id);
  }

  void checkDeadline(const ast::Deadline& syntax, StateId owner) {
    const auto [first, isNew] = deadlines_.try_emplace(syntax.name.text, syntax.name.span);
    if (!isNew) workspace_.duplicate(syntax.name, first->second);
    Statements statements = body();
    model::Deadline deadline{declaredBy(syntax), owner, syntax.absolute,
                             statements.expressions.check(syntax.time, syntax.absolute ? timestampType : durationType)};
    for (const ast::Name& name : syntax.until) {
      if (const auto state = scope_.findState(workspace_, name)) deadline.until.push_back({*state, name.span});
    }
    deadline.body = statements.block(syntax.body);
    saga_.deadlines.add(std::move(deadline));
  }

  void checkAssumption(const ast::Assumption& syntax) {
    Statements statements = body();
    const std::optional<model::Trigger> message = trigger(syntax.trigger, statements.expressions);
    const ExprId condition = statements.condition(syntax.condition);
    if (message) saga_.assumptions.push_back({syntax.span, *message, condition});
  }

  void checkMigration(const ast::Migration& syntax) {
    if (syntax.from >= saga_.version) {
      workspace_.error(Code::BadMigration, syntax.span, "version {} is not older than this one", syntax.from).help =
          fmt::format("`{}` is version {}; a `migrate` block stands in the newer saga", saga_.name, saga_.version);
    } else if (const auto [first, isNew] = migrations_.try_emplace(syntax.from, syntax.span); !isNew) {
      workspace_.duplicate({workspace_.quote(syntax.span), syntax.span}, first->second);
    }
    model::Migration migration{syntax.span, syntax.from};
    Names<Span> mapped;
    for (const ast::StateMapping& mapping : syntax.states) {
      if (const auto [first, isNew] = mapped.try_emplace(mapping.from.text, mapping.from.span); !isNew) {
        Diagnostic& error =
            workspace_.error(Code::BadMigration, mapping.from.span, "`{}` is mapped twice", mapping.from.text);
        error.labels.push_back({first->second, "it is first mapped here"});
      }
      if (const auto to = scope_.findState(workspace_, mapping.to)) {
        migration.states.push_back({mapping.from.text, mapping.from.span, {*to, mapping.to.span}, mapping.enter});
        if (mapping.enter) scope_.findLeaf(workspace_, mapping.to);
      }
    }
    Statements statements = body(BodyKind::Migration);
    migration.body = statements.block(syntax.body);
    migration.reads = std::move(statements.expressions.oldFields);
    for (const ast::Name& field : syntax.dropped) migration.dropped.push_back(field.text);
    saga_.migrations.push_back(std::move(migration));
  }

  Workspace& workspace_;
  Declarations& declarations_;
  model::Saga& saga_;
  SagaScope scope_;
  Names<Span> deadlines_;
  std::map<std::uint32_t, Span> migrations_;
};

}  // namespace

model::Saga checkSaga(Workspace& workspace, Declarations& declarations, const ast::Saga& syntax) {
  model::Saga saga{declaredBy(syntax), syntax.version};
  saga.reusableKey = syntax.reusableKey;
  SagaChecker{workspace, declarations, saga}.check(syntax);
  return saga;
}

}  // namespace skald::compiler::semantic
