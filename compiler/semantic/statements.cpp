#include "compiler/semantic/statements.hpp"

namespace skald::compiler::semantic {
namespace {

constexpr std::uint64_t maxExpandedAction = 100'000;

struct Prohibition {
  std::string_view message;
  std::string_view help;
};

std::optional<Prohibition> prohibitionOf(BodyKind kind, Effect effect) {
  const bool isFinal = kind == BodyKind::Success || kind == BodyKind::Failure;
  if (kind == BodyKind::Migration)
    return {{"a `migrate` block can only change data", "map the state with `Old -> enter New` to run its entry"}};
  if (effect == Effect::Outward) return std::nullopt;
  if (effect == Effect::Call) {
    if (kind == BodyKind::Start)
      return {{"`start` cannot make a call", "move it to the top of the state that waits for the answer"}};
    if (kind == BodyKind::Exit) return {{"`exit` cannot make a call, as leaving abandons it", "use `send`"}};
    if (isFinal)
      return {
          {"a final state cannot make a call, as it waits for nothing", "use `send`, or call in a state before it"}};
    return std::nullopt;
  }
  if (kind == BodyKind::Exit)
    return {{"`exit` cannot move to a state", "it runs during a move that is already chosen"}};
  if (kind == BodyKind::Failure) return {{"nothing leaves a failure state", "make it an ordinary or `manual` state"}};
  if (kind == BodyKind::Success && effect != Effect::Compensate) {
    return {
        {"a success state can only be left for a failure state, by compensating", "write `compensate to SomeFailure`"}};
  }
  return std::nullopt;
}

}  // namespace

ExprId Statements::condition(const ast::Expr& expr) {
  const Setting usual = std::exchange(expressions.setting, Setting::Condition);
  const ExprId checked = expressions.check(expr, boolType);
  expressions.setting = usual;
  expressions.narrowing.assume(checked, true);
  return checked;
}

model::Block Statements::block(const ast::Block& statements) {
  model::Block checked;
  if (statements.empty()) return checked;
  const Workspace::Descent descent{workspace_, statements.front().span};
  if (descent.tooDeep()) return checked;
  const std::size_t outer = expressions.localCount();
  for (const ast::Statement& statement : statements) {
    ++effects_.size;
    Node node = std::visit([&](const auto& syntax) { return check(syntax, statement.span); }, statement.node);
    if (node) checked.push_back({statement.span, std::move(*node)});
  }
  expressions.unbind(outer);
  return checked;
}

void Statements::note(Effect effect, Span span, std::optional<Span> inside) {
  effects_.first.try_emplace(effect, inside.value_or(span));
  const std::optional<Prohibition> prohibition = prohibitionOf(kind_, effect);
  if (!prohibition) return;
  Diagnostic& error = workspace_.error(Code::NotAllowedHere, span, "{}", prohibition->message);
  error.help = prohibition->help;
  if (inside) error.labels.push_back({*inside, "the action does so here"});
}

Statements::Node Statements::check(const ast::Let& let, Span span) {
  const ExprId value = expressions.checkDeclared(let.value, let.type);
  const LocalId local = expressions.bind(let.name, workspace_.typeOf(value));
  variables_.insert(local);
  expressions.narrowing.learnFrom(expressions.add(span, workspace_.typeOf(value), model::ReadLocal{local}), value);
  return model::Let{local, value};
}

Statements::Node Statements::check(const ast::If& choice, Span /*span*/) {
  Narrowing& narrowing = expressions.narrowing;
  model::If checked{expressions.check(choice.condition, boolType)};
  const bool endedBefore = std::exchange(effects_.ends, false);
  Narrowing::Facts before = narrowing.facts();
  narrowing.assume(checked.condition, true);
  checked.then = block(choice.then);
  const bool thenEnds = std::exchange(effects_.ends, false);
  Narrowing::Facts afterThen = narrowing.facts();
  narrowing.restore(std::move(before));
  narrowing.assume(checked.condition, false);
  checked.otherwise = block(choice.otherwise);
  if (effects_.ends) {
    narrowing.restore(std::move(afterThen));
  } else if (!thenEnds) {
    narrowing.meet(afterThen);
  }
  effects_.ends = endedBefore || (thenEnds && effects_.ends);
  return checked;
}

Statements::Node Statements::check(const ast::For& loop, Span /*span*/) {
  ExprId collection = expressions.requirePresent(expressions.infer(loop.collection));
  const model::Type type = workspace_.model.types[workspace_.typeOf(collection)];
  if (type.kind == TypeKind::Map) {
    collection = expressions.add(loop.collection.span, workspace_.listOf(type.key),
                                 model::CallBuiltin{Builtin::Keys, {collection}});
  } else if (type.kind != TypeKind::Unknown && !workspace_.isSequence(workspace_.typeOf(collection))) {
    workspace_
        .error(Code::TypeMismatch, loop.collection.span, "`for` needs a list, set or map, but this is `{}`",
               workspace_.nameOf(workspace_.typeOf(collection)))
        .help = "`range(n)` counts from 0 up to `n - 1`";
  }
  const std::size_t outer = expressions.localCount();
  if (!expressions.narrowing.facts().empty()) forgetChangedBy(loop.body);
  Narrowing::Facts unchanged = expressions.narrowing.facts();
  const bool endedBefore = effects_.ends;
  model::For checked{expressions.bind(loop.element, workspace_.elementOf(workspace_.typeOf(collection))), collection,
                     block(loop.body)};
  effects_.ends = endedBefore;
  expressions.narrowing.restore(std::move(unchanged));
  expressions.unbind(outer);
  return checked;
}

std::optional<model::Outgoing> Statements::outgoing(const ast::Expr& expr, std::optional<MessageId> message) {
  if (!message) {
    expressions.explore(expr.operands);
    return std::nullopt;
  }
  return model::Outgoing{*message, expressions.record(expr, workspace_.model.messages[*message].record),
                         expr.name.span};
}

Statements::Node Statements::check(const ast::Emit& emit, Span span) {
  note(Effect::Outward, span);
  const ast::Name& name = emit.message.name;
  const bool replies = emit.kind == MessageKind::Reply;
  const std::optional<model::Outgoing> sent =
      outgoing(emit.message, replies ? declarations_.message(name)
                                     : declarations_.message(name, emit.kind, workspace_.quote(emit.verb)));
  if (!sent) return std::nullopt;
  if (emit.kind == MessageKind::Event) return model::Publish{*sent};
  if (emit.kind == MessageKind::Command) return model::Send{*sent};
  if (!scope_.repliable.contains(sent->message) && !scope_.hasUnknownMessage) {
    workspace_
        .error(Code::BadReply, name.span, "`{}` answers no command that `{}` handles", name.text, scope_.saga.name)
        .help = "`reply` takes what such a command `returns` or `rejects`; `publish` takes an event";
  }
  return model::Reply{*sent};
}

Statements::Node Statements::check(const ast::Call& call, Span span) {
  note(Effect::Call, call.command.name.span);
  const std::optional<MessageId> command = declarations_.message(call.command.name, MessageKind::Command, "call");
  if (!command) return std::nullopt;
  model::CallSite site{.span = span, .command = *outgoing(call.command, command)};
  std::optional<MessageId> undo;
  if (call.undo) {
    undo = declarations_.message(call.undo->name, MessageKind::Command, "undo");
    expressions.undoing = command;
    site.undo = outgoing(*call.undo, undo);
    expressions.undoing.reset();
  }
  site.retry = call.retry ? declarations_.policy(*call.retry) : declarations_.policyFor(command, "standard");
  site.undoRetry = declarations_.policyFor(undo, "persistent");
  if (call.limit) site.limit = expressions.checkPositive(*call.limit, intType, "a `limit`");
  const model::CallSiteId id = scope_.callSites.at(span);
  scope_.saga.callSites[id] = site;
  return model::Call{id};
}

Statements::Node Statements::check(const ast::Commit& /*commit*/, Span span) {
  note(Effect::Outward, span);
  return model::Commit{};
}

std::optional<ExprId> Statements::reason(const std::optional<ast::Expr>& because) {
  return because ? std::optional{expressions.text(*because)} : std::nullopt;
}

Statements::Node Statements::check(const ast::Goto& move, Span span) {
  note(Effect::Goto, span);
  effects_.ends = true;
  const std::optional<model::Use<StateId>> target = scope_.findLeaf(workspace_, move.target);
  const std::optional<ExprId> because = reason(move.because);
  return target ? Node{model::Goto{*target, because}} : std::nullopt;
}

Statements::Node Statements::check(const ast::Compensate& rollback, Span span) {
  effects_.ends = true;
  model::Compensate checked{
      .pendingOnly = rollback.pendingOnly, .parallel = rollback.parallel, .because = reason(rollback.because)};
  for (const ast::Name& name : rollback.commands) {
    const std::optional<MessageId> command = declarations_.message(name, MessageKind::Command, "compensate");
    if (!command) continue;
    checked.commands.push_back({*command, name.span});
    scope_.requireCalled(workspace_, *command, name.span);
    if (scope_.called.contains(*command) && !scope_.undoable.contains(*command)) {
      workspace_.error(Code::BadReply, name.span, "no call of `{}` has an `undo`", name.text).help =
          "add `undo SomeCommand { ... }` to the call";
    }
  }
  if (rollback.otherwise) checked.otherwise = scope_.findLeaf(workspace_, *rollback.otherwise);
  const std::optional<model::Use<StateId>> target = scope_.findLeaf(workspace_, rollback.target);
  if (!target) return std::nullopt;
  checked.target = *target;
  note(scope_.saga.states[target->id].kind == model::StateKind::Failure ? Effect::Compensate : Effect::Reopen, span);
  return checked;
}

Statements::Node Statements::check(const ast::Reject& reject, Span span) {
  note(Effect::Outward, span);
  effects_.ends = true;
  return model::Reject{expressions.text(reject.reason)};
}

const Effects* Statements::effectsOf(ActionEntry& action, Span use) {
  const ast::Action& syntax = *action.syntax;
  if (action.effects) return &*action.effects;
  if (std::exchange(action.underway, true)) {
    Diagnostic& error = workspace_.error(Code::Recursion, use, "`{}` runs itself", syntax.name.text);
    error.labels.push_back({syntax.name.span, "it is declared here"});
    error.help = "repeat work with `for`, or with a `goto` to the same state";
    return nullptr;
  }
  const auto body = std::make_unique<Statements>(workspace_, declarations_, scope_, BodyKind::Ordinary);
  scope_.saga.actions[action.id].parameters = body->expressions.bindParameters(syntax.parameters);
  scope_.saga.actions[action.id].body = body->block(syntax.body);
  Effects& effects = action.effects.emplace(std::move(body->effects_));
  if (++effects.depth > maxDeclarationDepth || effects.size > maxExpandedAction) {
    workspace_.error(Code::LimitExceeded, syntax.name.span, "this action runs too many others").help = fmt::format(
        "actions may nest {} levels deep and amount to {} statements", maxDeclarationDepth, maxExpandedAction);
    effects.size = effects.depth = 0;
  }
  return &effects;
}

Statements::Node Statements::runAction(const ast::Expr& call, ActionEntry& action) {
  workspace_.noteMention(call.name.span, action.syntax->name.span);
  const Effects* effects = effectsOf(action, call.name.span);
  if (effects == nullptr) return std::nullopt;
  std::optional<std::vector<ExprId>> arguments = expressions.arguments(call, scope_.saga.actions[action.id].parameters);
  for (const auto& [effect, inside] : effects->first) note(effect, call.span, inside);
  for (const SlotId slot : effects->assigned) expressions.narrowing.forget(slot);
  effects_.assigned.insert(effects->assigned.begin(), effects->assigned.end());
  effects_.ends = effects_.ends || effects->ends;
  effects_.depth = std::max(effects_.depth, effects->depth);
  effects_.size += effects->size;
  return arguments ? Node{model::RunAction{action.id, std::move(*arguments)}} : std::nullopt;
}

}  // namespace skald::compiler::semantic
