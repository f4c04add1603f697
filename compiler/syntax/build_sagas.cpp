#include <fmt/format.h>

#include "compiler/syntax/builder.hpp"

namespace skald::compiler::syntax {
namespace {

using ast::ItemKind;
using model::StateKind;

ItemKind itemKindOf(const Token* word) {
  switch (word->getType()) {
    case Grammar::ALL: return ItemKind::All;
    case Grammar::DONE: return ItemKind::Done;
    case Grammar::SETTLED: return ItemKind::Settled;
    case Grammar::FAULT: return ItemKind::Fault;
    case Grammar::WHEN: return ItemKind::When;
    case Grammar::AFTER: return ItemKind::After;
    case Grammar::AT: return ItemKind::At;
    case Grammar::EVERY: return ItemKind::Every;
    case Grammar::DEFER: return ItemKind::Defer;
    case Grammar::IGNORE: return ItemKind::Ignore;
    case Grammar::REJECT: return ItemKind::Reject;
    default: return ItemKind::On;
  }
}

StateKind stateKindOf(const Token* word) {
  switch (word->getType()) {
    case Grammar::MANUAL: return StateKind::Manual;
    case Grammar::SUCCESS: return StateKind::Success;
    case Grammar::FAILURE: return StateKind::Failure;
    default: return StateKind::Ordinary;
  }
}

Grammar::ExpressionContext* conditionOf(Grammar::GuardContext* guard) {
  return guard != nullptr ? guard->expression() : nullptr;
}

bool suitsFinalState(Grammar::MemberContext* context) {
  if (auto* handler = context->handler()) return handler->form == nullptr;
  if (auto* disposal = context->disposal()) return disposal->getStart()->getType() != Grammar::DEFER;
  return context->statement() != nullptr;
}

}  // namespace

ast::Saga Builder::saga(Grammar::SagaDeclarationContext* context) {
  ast::Saga built{{header(context, nameOf(context->UPPER_NAME())), StateKind::Root, spanOf(context)}};
  if (auto* version = context->INTEGER()) built.version = smallNumber(version->getSymbol(), 1);
  for (Grammar::MemberContext* member : context->body()->member()) {
    if (!member->exception && fits(member, built) && !stateMember(member, built)) sagaMember(member, built);
  }
  return built;
}

ast::State Builder::state(Grammar::StateDeclarationContext* context) {
  ast::State built{{.name = declaredName(nameOf(context->UPPER_NAME())), .doc = tokens_.docBefore(context->getStart())},
                   stateKindOf(context->getStart()),
                   spanOf(context)};
  if (context->body() == nullptr) return built;
  for (Grammar::MemberContext* member : context->body()->member()) {
    if (member->exception || !fits(member, built) || stateMember(member, built)) continue;
    tokens_.lose(spanOf(member));
    misplaced(nameOf(member).span, fmt::format("`{}` cannot stand inside a state", nameOf(member).text),
              "move it out to the saga");
  }
  return built;
}

/// Reports a member that this kind of state cannot have, or cannot have at this point.
bool Builder::fits(Grammar::MemberContext* context, const ast::State& state) {
  const ast::Name word = nameOf(context);
  const bool isStatement = context->statement() != nullptr;
  const bool isFinal = state.kind == StateKind::Success || state.kind == StateKind::Failure;
  const auto hasBody = [](const ast::Item& item) { return item.kind < ItemKind::Defer; };
  if (isFinal && !suitsFinalState(context)) {
    misplaced(word.span, fmt::format("`{}` is a final state, so it waits for nothing", state.name.text),
              "it takes entry statements, `ignore`, `reject` and `on SomeMessage` handlers that stay");
  } else if (state.kind == StateKind::Root && isStatement) {
    misplaced(word.span, "a statement cannot stand directly in a saga",
              "move it into `start on`, a state or a handler");
  } else if (state.kind == StateKind::Root && context->exitBlock() != nullptr) {
    misplaced(word.span, "a saga has no `exit`", "put its states inside one outer state, and give that the `exit`");
  } else if (state.exit && context->exitBlock() != nullptr) {
    misplaced(word.span, fmt::format("`{}` already has an `exit`", state.name.text), "join the two blocks");
  } else if (isStatement && (!state.children.empty() || (!state.items.empty() && hasBody(state.items.back())))) {
    misplaced(word.span, "this statement stands after a handler, outside any block",
              fmt::format("to run it on entry, move it to the top of `{}`", state.name.text));
  } else {
    return true;
  }
  tokens_.lose(spanOf(context));
  return false;
}

bool Builder::stateMember(Grammar::MemberContext* context, ast::State& state) {
  if (auto* line = context->statement()) {
    statement(line, state.entry);
  } else if (auto* on = context->handler()) {
    state.items.push_back(handler(on));
  } else if (auto* child = context->stateDeclaration()) {
    state.children.push_back(this->state(child));
  } else if (auto* watcher = context->watcher()) {
    state.items.push_back(item(watcher, itemKindOf(watcher->getStart()), watcher->expression(), watcher->block()));
  } else if (auto* rule = context->disposal()) {
    state.items.push_back(disposal(rule));
  } else if (auto* exit = context->exitBlock()) {
    state.exit = block(exit->block());
  } else if (auto* wait = context->waitForever()) {
    state.waitForever = plainString(wait->string()).text;
  } else if (auto* deadline = context->deadlineDeclaration()) {
    state.deadlines.push_back({header(deadline, nameOf(deadline->UPPER_NAME())),
                               deadline->getToken(Grammar::AT, 0) != nullptr, expression(deadline->expression()),
                               namesOf(deadline->upperNames()), block(deadline->block())});
  } else {
    return false;
  }
  return true;
}

void Builder::sagaMember(Grammar::MemberContext* context, ast::Saga& saga) {
  const Span span = spanOf(context);
  if (auto* key = context->keyDeclaration()) {
    if (saga.key) misplaced(span, "a saga has one key", "make this a `unique` or `indexed` field in `data`");
    saga.key = {header(key, nameOf(key->fieldName())), type(key->typeReference())};
    saga.reusableKey = key->getToken(Grammar::REUSABLE, 0) != nullptr;
  } else if (auto* data = context->dataDeclaration()) {
    std::ranges::move(fields(data->fieldList()), std::back_inserter(saga.data));
  } else if (auto* correlation = context->correlation()) {
    saga.correlations.push_back({span, trigger(correlation->trigger()), expression(correlation->expression())});
  } else if (auto* rule = context->missingRule()) {
    const auto missing = chosenBy<model::Missing>(rule->verb, {Grammar::DEFER, Grammar::IGNORE, Grammar::REJECT});
    saga.missingRules.push_back({namesOf(rule->upperNames()), missing, expressionIn(rule)});
  } else if (auto* start = context->startHandler()) {
    saga.starts.push_back(item(start, ItemKind::On, conditionOf(start->guard()), start->block()));
    for (auto* one : start->triggers()->trigger()) saga.starts.back().triggers.push_back(trigger(one));
  } else if (auto* action = context->actionDeclaration()) {
    saga.actions.push_back(
        {header(action, nameOf(action->name())), parameters(action->parameters()), block(action->block())});
  } else if (auto* invariant = context->invariantDeclaration()) {
    saga.invariants.push_back({span, plainString(invariant->string()).text, expression(invariant->expression())});
  } else if (auto* assumption = context->assumption()) {
    saga.assumptions.push_back({span, trigger(assumption->trigger()), expression(assumption->expression())});
  } else if (auto* mapping = context->migration()) {
    saga.migrations.push_back(migration(mapping));
  } else {
    definition(context->definition());
  }
}

ast::Trigger Builder::trigger(Grammar::TriggerContext* context) const {
  ast::Trigger built{.message = nameOf(context)};
  if (auto* binding = context->name()) built.binding = nameOf(binding);
  return built;
}

ast::Item Builder::item(Context* context, ItemKind kind, Grammar::ExpressionContext* expression,
                        Grammar::BlockContext* body) {
  ast::Item built{.kind = kind, .span = spanOf(context), .doc = tokens_.docBefore(context->getStart())};
  if (body != nullptr) built.span = built.span.through(tokens_.spanOf(tokens_.before(body->getStart())));
  if (expression != nullptr) built.expression = this->expression(expression);
  built.body = block(body);
  return built;
}

ast::Item Builder::handler(Grammar::HandlerContext* context) {
  const ItemKind kind = context->form != nullptr ? itemKindOf(context->form) : ItemKind::On;
  ast::Item built = item(context, kind, conditionOf(context->guard()), context->block());
  if (auto* triggers = context->triggers()) {
    for (Grammar::TriggerContext* one : triggers->trigger()) built.triggers.push_back(trigger(one));
  }
  for (ast::Name& name : namesOf(context->upperNames())) built.triggers.push_back({std::move(name)});
  if (auto* binding = context->name()) built.fault = nameOf(binding);
  return built;
}

ast::Item Builder::disposal(Grammar::DisposalContext* context) {
  ast::Item built = item(context, itemKindOf(context->getStart()), conditionOf(context->guard()), nullptr);
  for (ast::Name& name : namesOf(context->upperNames())) built.triggers.push_back({std::move(name)});
  if (auto* binding = context->name()) built.triggers.back().binding = nameOf(binding);
  return built;
}

ast::Migration Builder::migration(Grammar::MigrationContext* context) {
  const Token* version = context->INTEGER()->getSymbol();
  ast::Migration built{.span = spanOf(context).through(tokens_.spanOf(version)), .from = smallNumber(version, 1)};
  for (Grammar::MigrationLineContext* line : context->migrationBody()->migrationLine()) {
    if (line->exception) continue;
    if (auto* change = line->statement()) {
      statement(change, built.body);
    } else if (auto* field = line->fieldName()) {
      built.dropped.push_back(nameOf(field));
    } else {
      built.states.push_back({nameOf(line), nameOf(line->UPPER_NAME(1)), line->getToken(Grammar::ENTER, 0) != nullptr});
    }
  }
  return built;
}

}  // namespace skald::compiler::syntax
