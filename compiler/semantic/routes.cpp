#include "compiler/semantic/routes.hpp"

#include "compiler/semantic/expressions.hpp"

namespace skald::compiler::semantic {
namespace {

using model::Lookup;
using model::Missing;

constexpr Duration defaultPatience = std::chrono::hours{1};

class Router {
 public:
  Router(Workspace& workspace, Declarations& declarations, const SagaScope& scope)
      : workspace_{workspace}, declarations_{declarations}, scope_{scope}, saga_{scope.saga} {}

  void route(const ast::Saga& syntax) {
    for (const ast::Correlation& correlation : syntax.correlations) correlate(correlation);
    for (const model::Start& start : saga_.starts) routeStart(start.trigger);
    for (const model::State& state : saga_.states) {
      for (const model::Item& item : state.items) {
        for (const model::Trigger& trigger : model::triggersOf(item)) routeByKey(trigger.message, trigger.span);
      }
    }
    for (const auto& [answer, commands] : scope_.askedBy) routeByKey(answer, workspace_.model.messages[answer].span);
    for (const ast::MissingRule& rule : syntax.missingRules) applyMissing(rule);
  }

 private:
  void addRoute(model::Route route) {
    const Lookup lookup = saga_.slots[route.slot].lookup;
    if (lookup == Lookup::Indexed) route.missing = Missing::Ignore;
    if (lookup == Lookup::Key && saga_.reusableKey) route.missing = Missing::Reject;
    route.deferFor = defaultPatience;
    routes_[route.message] = saga_.routes.size();
    saga_.routes.push_back(route);
  }

  model::Route* routeOf(MessageId message) {
    return routes_.contains(message) ? &saga_.routes[routes_[message]] : nullptr;
  }

  /// The slot that one side of a `correlate` names.
  [[nodiscard]] std::optional<SlotId> slotNamedBy(const ast::Expr& expr) const {
    const auto slot = expr.kind == ast::ExprKind::Name ? scope_.slots.find(expr.name.text) : scope_.slots.end();
    return slot != scope_.slots.end() ? std::optional{slot->second} : std::nullopt;
  }

  void correlate(const ast::Correlation& syntax) {
    const std::optional<MessageId> message = declarations_.message(syntax.trigger.message);
    if (!message) return;
    if (const auto [first, isNew] = seen_.try_emplace(*message, syntax.span); !isNew) {
      Diagnostic& error = workspace_.error(Code::BadCorrelation, syntax.trigger.message.span,
                                           "`{}` is correlated twice", syntax.trigger.message.text);
      error.labels.push_back({first->second, "it is first correlated here"});
      return;
    }
    const ast::Expr& condition = syntax.condition;
    const bool equates = condition.kind == ast::ExprKind::Binary && condition.op == model::BinaryOperator::Equal;
    const std::size_t side = equates && !slotNamedBy(condition.operands[0]) ? 1 : 0;
    const std::optional<SlotId> slot = equates ? slotNamedBy(condition.operands[side]) : std::nullopt;
    Expressions expressions{workspace_, declarations_, Setting::Route, &scope_};
    const LocalId binding =
        expressions.bind(syntax.trigger.binding.value_or(ast::Name{"message", syntax.trigger.message.span}),
                         workspace_.model.recordOf(*message).type);
    if (!slot) {
      expressions.explore({&condition, 1});
      return reportShape(condition, equates);
    }
    const model::Slot& held = saga_.slots[*slot];
    workspace_.noteMention(condition.operands[side].name.span, held.span);
    if (held.lookup == Lookup::None) {
      Diagnostic& error =
          workspace_.error(Code::BadCorrelation, condition.operands[side].span, "`{}` has no index", held.name);
      error.labels.push_back({held.span, "it is declared here"});
      error.help = "write `unique` after its type if one running instance holds a value, or `indexed` if several do";
    }
    const TypeId type = workspace_.contentOf(held.type);
    const ExprId value = expressions.infer(condition.operands[1 - side], type);
    const bool mayBeNone = workspace_.isOptional(workspace_.typeOf(value));
    addRoute({*message, syntax.span, *slot, binding,
              expressions.coerce(value, mayBeNone ? workspace_.optionalOf(type) : type)});
  }

  void reportShape(const ast::Expr& condition, bool equates) {
    Diagnostic& error =
        workspace_.error(Code::BadCorrelation, condition.span,
                         "this must compare the key or a field of `data` with a value from the message");
    error.help = "it is written like `correlate ParcelScanned e by tracking == e.code`";
    if (equates && condition.operands[0].kind == ast::ExprKind::Name)
      workspace_.suggest(error, condition.operands[0].name, scope_.slots);
  }

  void routeByKey(MessageId message, Span mention) {
    const model::Slot& key = saga_.slots[model::keySlot];
    if (!seen_.try_emplace(message, mention).second || key.type == unknownType) return;
    const model::Record& record = workspace_.model.recordOf(message);
    const Positions& names = workspace_.membersOf(record.type);
    // The `id` and `key` of a fault are its own, whatever this saga calls its key.
    const bool hasKey = names.contains(key.name) && message != workspace_.model.fault;
    const model::Field* field = hasKey ? &record.fields[names.at(key.name)] : nullptr;
    if (field != nullptr && field->type == unknownType) return;
    if (field == nullptr || workspace_.contentOf(field->type) != key.type)
      return reportUncorrelated(message, mention, field);
    workspace_.noteNamesakes(key.span, field->span);
    Expressions expressions{workspace_, declarations_, Setting::Route};
    const LocalId binding = expressions.bind({"message", mention}, record.type);
    const ExprId whole = expressions.add(mention, record.type, model::ReadLocal{binding});
    addRoute({message, mention, model::keySlot, binding,
              expressions.add(mention, field->type, model::ReadField{whole, names.at(key.name)})});
  }

  void reportUncorrelated(MessageId id, Span mention, const model::Field* namesake) {
    const model::Message& message = workspace_.model.messages[id];
    const model::Slot& key = saga_.slots[model::keySlot];
    const bool findsItsCall =
        scope_.askedBy.contains(id) || (scope_.hasUnknownMessage && message.kind == MessageKind::Reply);
    if (findsItsCall && !starts_.contains(id)) return;
    Diagnostic& error = workspace_.error(Code::Uncorrelated, mention, "`{}` cannot find its instance of `{}`",
                                         message.name, saga_.name);
    if (namesake != nullptr) {
      error.labels.push_back(
          {namesake->span, fmt::format("this is `{}`, but the key is `{}`", workspace_.nameOf(namesake->type),
                                       workspace_.nameOf(key.type))});
      error.help = "give both the same type";
    } else if (id == workspace_.model.fault) {
      error.help =
          fmt::format("write `correlate Fault f by {} == f.key`; `on fault` handles this saga's own calls", key.name);
    } else if (message.kind == MessageKind::Reply && !starts_.contains(id)) {
      error.help = "a reply finds its call, but this saga does not `call` the command that it answers";
    } else {
      error.labels.push_back({message.span, fmt::format("it has no field `{}`", key.name)});
      error.help = fmt::format("add `{0}: {1}` to it, or write `correlate {2} e by {0} == e.someField`", key.name,
                               workspace_.nameOf(key.type), message.name);
    }
  }

  void routeStart(const model::Trigger& trigger) {
    if (!starts_.insert(trigger.message).second) return;
    routeByKey(trigger.message, trigger.span);
    model::Route* route = routeOf(trigger.message);
    if (route == nullptr) return;
    route->missing = Missing::Reject;
    const std::string& name = workspace_.model.messages[trigger.message].name;
    if (route->slot != model::keySlot) {
      Diagnostic& error =
          workspace_.error(Code::BadCorrelation, route->span, "`{}` starts the saga, so it must give the key", name);
      error.help = fmt::format("correlate it by `{}`", saga_.slots[model::keySlot].name);
    } else if (workspace_.isOptional(workspace_.typeOf(route->value))) {
      workspace_.error(Code::BadCorrelation, route->span, "`{}` starts the saga, but its key may be `none`", name)
          .help = "remove the `?` from the field's type";
    }
  }

  void applyMissing(const ast::MissingRule& rule) {
    std::optional<Value> patience;
    if (rule.duration) {
      Expressions expressions{workspace_, declarations_, Setting::Constant};
      patience = workspace_.fold(expressions.checkPositive(*rule.duration, durationType, "the time to wait"));
    }
    for (const ast::Name& name : rule.messages) {
      const std::optional<MessageId> message = declarations_.message(name);
      if (!message) continue;
      if (const auto [first, isNew] = ruled_.try_emplace(*message, name.span); !isNew) {
        Diagnostic& error =
            workspace_.error(Code::BadCorrelation, name.span, "`{}` has two `missing` lines", name.text);
        error.labels.push_back({first->second, "this is the first"});
      }
      routeByKey(*message, name.span);
      model::Route* route = routeOf(*message);
      if (route == nullptr && scope_.askedBy.contains(*message)) {
        workspace_.error(Code::BadCorrelation, name.span, "`{}` only ever finds its call, so it cannot be `missing`",
                         name.text);
      }
      if (route == nullptr) continue;
      route->missing = rule.missing;
      if (patience) route->deferFor = patience->asDuration();
    }
  }

  Workspace& workspace_;
  Declarations& declarations_;
  const SagaScope& scope_;
  model::Saga& saga_;
  std::map<MessageId, std::size_t> routes_;
  std::map<MessageId, Span> seen_;   ///< Routed, or found to have no route.
  std::map<MessageId, Span> ruled_;  ///< Named by a `missing` line.
  std::set<MessageId> starts_;
};

}  // namespace

void checkRoutes(Workspace& workspace, Declarations& declarations, const ast::Saga& syntax, const SagaScope& scope) {
  Router{workspace, declarations, scope}.route(syntax);
}

}  // namespace skald::compiler::semantic
