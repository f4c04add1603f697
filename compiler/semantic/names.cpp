#include "compiler/semantic/expressions.hpp"
#include "compiler/semantic/method_table.hpp"

namespace skald::compiler::semantic {

using model::ContextValue;

LocalId Expressions::bind(const ast::Name& name, TypeId type) {
  const LocalId local = workspace_.model.locals.add({{name.text, name.span}, type});
  locals_[name.text].push_back(local);
  bound_.push_back(name.text);
  return local;
}

std::vector<LocalId> Expressions::bindParameters(const std::vector<ast::Field>& parameters) {
  std::vector<LocalId> locals;
  for (const ast::Field& parameter : parameters) {
    if (const auto first = findLocal(parameter.name.text)) {
      workspace_.duplicate(parameter.name, workspace_.model.locals[*first].span);
    }
    locals.push_back(bind(parameter.name, declarations_.type(parameter.type)));
  }
  return locals;
}

void Expressions::bindConstant(const ast::Let& let) {
  const ExprId expr = checkDeclared(let.value, let.type);
  std::optional<Value> value = workspace_.fold(expr);
  testConstants_[let.name.text] = workspace_.model.constants.add(
      {{let.name.text, let.name.span}, value ? typeOf(expr) : unknownType, value.value_or(Value{})});
}

std::optional<LocalId> Expressions::findLocal(const std::string& name) const {
  const auto shadows = locals_.find(name);
  return shadows != locals_.end() ? std::optional{shadows->second.back()} : std::nullopt;
}

void Expressions::unbind(std::size_t count) {
  for (; bound_.size() > count; bound_.pop_back()) {
    const auto shadows = locals_.find(bound_.back());
    shadows->second.pop_back();
    if (shadows->second.empty()) locals_.erase(shadows);
  }
}

ExprId Expressions::unavailable(Span span, std::string_view why, std::string help) {
  const Code code = setting == Setting::Constant ? Code::NotConstant : Code::NotAvailable;
  workspace_.error(code, span, "`{}` {}", workspace_.quote(span), why).help = std::move(help);
  return invalid(span);
}

bool Expressions::mayReadInstance(Span span) {
  switch (setting) {
    case Setting::Constant: unavailable(span, "is not a constant", "assign it in `start on` instead"); return false;
    case Setting::Route: unavailable(span, "cannot be used to find an instance", "use only the message"); return false;
    case Setting::Function: unavailable(span, "cannot be read in a `fn`", "pass it as a parameter"); return false;
    case Setting::Test: unavailable(span, "exists only inside a saga", "write the value out"); return false;
    default: return true;
  }
}

bool Expressions::mayReadNow(Span span) {
  if (setting == Setting::Function) declarations_.current()->readsNow = true;
  return setting == Setting::Function || setting == Setting::Test || mayReadInstance(span);
}

bool Expressions::isVariable(const std::string& name) const {
  return locals_.contains(name) || testConstants_.contains(name) || (saga_ != nullptr && saga_->slots.contains(name));
}

ExprId Expressions::name(const ast::Name& name, Span span) {
  const model::Model& model = workspace_.model;
  if (const auto local = findLocal(name.text)) {
    workspace_.noteMention(name.span, model.locals[*local].span);
    return add(span, model.locals[*local].type, model::ReadLocal{*local});
  }
  if (const auto constant = testConstants_.find(name.text); constant != testConstants_.end()) {
    workspace_.noteMention(name.span, model.constants[constant->second].span);
    return add(span, model.constants[constant->second].type, model::ReadConstant{constant->second});
  }
  if (name.text == "result" && undoing && (model.messages[*undoing].result || !isVariable(name.text))) {
    return result(span);
  }
  if (!isVariable(name.text)) return global(name, span);
  const SlotId slot = saga_->slots.at(name.text);
  workspace_.noteMention(name.span, saga_->saga.slots[slot].span);
  return mayReadInstance(span) ? add(span, saga_->saga.slots[slot].type, model::ReadSlot{slot}) : invalid(span);
}

ExprId Expressions::global(const ast::Name& name, Span span) {
  const Declaration* declaration = declarations_.find(Space::Values, name);
  if (declaration == nullptr) return unknownName(name, span);
  if (declaration->kind == DeclarationKind::Constant) {
    const model::ConstantId constant{declaration->row};
    return add(span, workspace_.model.constants[constant].type, model::ReadConstant{constant});
  }
  workspace_.error(Code::WrongKind, name.span, "`{}` is a function, not a value", name.text).help =
      fmt::format("call it as `{0}(...)`; a method such as `map` takes `x => {0}(x)`", name.text);
  return invalid(span);
}

/// Nothing is declared under this name, so it can only be a context value.
ExprId Expressions::unknownName(const ast::Name& name, Span span) {
  if (name.text == "now") {
    return mayReadNow(span) ? add(span, timestampType, model::ReadContext{ContextValue::Now}) : invalid(span);
  }
  if (name.text == "request") return request(span);
  if (name.text == "result") return unavailable(span, "exists only in the arguments of an `undo`");
  if (name.text == "old") return unavailable(span, "exists only in a `migrate` block, as in `old.comment`");
  if (name.text == "meta") return unavailable(span, "is read by field: `meta.id`, `.actor`, `.time` or `.headers`");
  Suggestion suggestion{name.text};
  workspace_.consider(suggestion, locals_);
  workspace_.consider(suggestion, testConstants_);
  if (saga_ != nullptr) workspace_.consider(suggestion, saga_->slots);
  for (const std::string_view word : {"now", "none", "true", "false", "request", "result"}) suggestion.consider(word);
  if (name.text == "null" || name.text == "nil") suggestion.insistOn("none");
  if (name.text == "newId") suggestion.insistOn("newId()");
  Diagnostic& error = declarations_.reportUnknown(Space::Values, name, "value", suggestion);
  if (error.help.empty() && saga_ != nullptr) {
    error.help =
        "declare it in `data` or with `let`; a message's field is read through its name, as in `on Paid p { p.amount "
        "}`";
  }
  return invalid(span);
}

ExprId Expressions::request(Span span) {
  if (requests.size() == 1) {
    readsRequest = true;
    return add(span, workspace_.model.recordOf(requests[0]).type, model::ReadContext{ContextValue::Request});
  }
  if (saga_ != nullptr && saga_->hasUnknownMessage) return invalid(span);
  if (requests.empty()) {
    return unavailable(span, "exists only where the reply to a call or `on fault SomeCommand` is handled",
                       "an action can take it as a parameter");
  }
  const Table<model::Message>& messages = workspace_.model.messages;
  return unavailable(span,
                     fmt::format("could be `{}` or `{}` here", messages[requests[0]].name, messages[requests[1]].name),
                     "give each command its own reply and handler");
}

ExprId Expressions::result(Span span) {
  const model::Message& command = workspace_.model.messages[*undoing];
  if (!command.result) return unavailable(span, fmt::format("does not exist, as `{}` has no `returns`", command.name));
  const TypeId type = workspace_.optionalOf(workspace_.model.records[*command.result].type);
  return add(span, type, model::ReadContext{ContextValue::Result});
}

std::optional<std::string> Expressions::qualifierOf(const ast::Expr& expr) {
  const ast::Expr& subject = expr.operands[0];
  if (expr.kind == ast::ExprKind::Index || subject.kind != ast::ExprKind::Name) return std::nullopt;
  const std::string& word = subject.name.text;
  const bool qualifies = word == "meta" || (word == "old" && setting == Setting::Migration) ||
                         (word == "builtin" && declarations_.inStandardLibrary()) || declarations_.importsLibrary(word);
  if (!qualifies) return std::nullopt;
  // A data field called `time` need not hide `time.addDays`, since a variable has no such method.
  if (expr.kind == ast::ExprKind::Method && !isMethodName(expr.name.text)) return word;
  return isVariable(word) || declarations_.find(Space::Values, subject.name) != nullptr ? std::nullopt
                                                                                        : std::optional{word};
}

ExprId Expressions::meta(const ast::Expr& expr) {
  static const Positions fields{{"id", 0}, {"actor", 1}, {"time", 2}, {"headers", 3}};
  const auto field = fields.find(expr.name.text);
  if (field == fields.end()) reportNoMember(expr.name, "meta", fields);
  if (field == fields.end() || !mayReadInstance(expr.span)) return invalid(expr.span);
  const std::array types{stringType, stringType, timestampType, workspace_.mapOf(stringType, stringType)};
  constexpr std::array values{ContextValue::MetaId, ContextValue::MetaActor, ContextValue::MetaTime,
                              ContextValue::MetaHeaders};
  return add(expr.span, types.at(field->second), model::ReadContext{values.at(field->second)});
}

/// A file compiles without its old version, so the first use says what type is expected; a deployment checks that.
ExprId Expressions::oldField(const ast::Expr& expr, Hint hint) {
  Table<model::Local>& locals = workspace_.model.locals;
  const std::string& name = expr.name.text;
  auto field = std::ranges::find(oldFields, name, [&](const model::OldField& one) { return locals[one.local].name; });
  if (field == oldFields.end()) {
    if (!hint && saga_->slots.contains(name)) hint = saga_->saga.slots[saga_->slots.at(name)].type;
    if (!hint) {
      workspace_.error(Code::BadType, expr.span, "nothing says what type `old.{}` has", name).help =
          fmt::format("read it first with its type in the old version, as in `let {0}: string = old.{0}`", name);
    }
    field = oldFields.insert(field, {locals.add({{name, expr.name.span}, hint.value_or(unknownType)})});
  }
  ++field->uses;
  return add(expr.span, locals[field->local].type, model::ReadLocal{field->local});
}

bool Expressions::isUntypedOld(const ast::Expr& expr) {
  const auto isIt = [&](const model::OldField& one) {
    return workspace_.model.locals[one.local].name == expr.name.text;
  };
  return setting == Setting::Migration && expr.kind == ast::ExprKind::Member && qualifierOf(expr) == "old" &&
         !saga_->slots.contains(expr.name.text) && std::ranges::none_of(oldFields, isIt);
}

/// With several names, `in` holds for any of them, and `succeeded` and `undone` hold for all.
ExprId Expressions::query(const ast::Expr& expr) {
  if (!mayReadInstance(expr.span)) return invalid(expr.span);
  const bool asksState = expr.name.text == "in";
  std::vector<ExprId> parts;
  for (const ast::Name& name : expr.names) {
    if (asksState) {
      if (const auto state = saga_->findState(workspace_, name))
        parts.push_back(add(expr.span, boolType, model::InState{*state}));
    } else if (const auto command = declarations_.message(name, MessageKind::Command, expr.name.text)) {
      saga_->requireCalled(workspace_, *command, name.span);
      parts.push_back(expr.name.text == "undone" ? add(expr.span, boolType, model::Undone{*command})
                                                 : add(expr.span, boolType, model::Succeeded{*command}));
    }
  }
  if (parts.empty()) return invalid(expr.span);
  // Pairing them off keeps the tree shallow however many there are.
  const auto op = asksState ? model::BinaryOperator::Or : model::BinaryOperator::And;
  for (std::size_t next = 0; next + 1 < parts.size(); next += 2) {
    parts.push_back(add(expr.span, boolType, model::Binary{op, parts[next], parts[next + 1]}));
  }
  return parts.back();
}

bool Expressions::countArguments(const ast::Expr& call, std::size_t given, std::size_t least, std::size_t most) {
  if (given >= least && given <= most) return true;
  workspace_.error(Code::WrongArguments, call.span, "`{}` takes {} argument{}, but gets {}", call.name.text,
                   least == most ? std::to_string(most) : fmt::format("{} or {}", least, most),
                   most == 1 && least == 1 ? "" : "s", given);
  explore(std::span{call.operands}.last(given));
  return false;
}

std::optional<std::vector<ExprId>> Expressions::arguments(const ast::Expr& call, std::span<const LocalId> parameters) {
  const auto given = std::span{call.operands}.subspan(call.kind == ast::ExprKind::Method ? 1 : 0);
  if (!countArguments(call, given.size(), parameters.size(), parameters.size())) return std::nullopt;
  std::vector<ExprId> checked;
  checked.reserve(given.size());
  for (std::size_t index = 0; index < given.size(); ++index) {
    checked.push_back(check(given[index], workspace_.model.locals[parameters[index]].type));
  }
  return checked;
}

ExprId Expressions::callFunction(const ast::Expr& expr, const Declaration& function) {
  if (function.progress != Declaration::Progress::Done) return invalid(expr.span);
  if (function.kind != DeclarationKind::Function) {
    workspace_.error(Code::WrongKind, expr.name.span, "`{}` is a constant, not a function", expr.name.text);
    return invalid(expr.span);
  }
  if (function.readsNow && !mayReadNow(expr.span)) return invalid(expr.span);
  if (setting == Setting::Function) {
    declarations_.current()->callDepth = std::max(declarations_.current()->callDepth, function.callDepth);
  }
  const model::FunctionId id{function.row};
  std::optional<std::vector<ExprId>> values = arguments(expr, workspace_.model.functions[id].parameters);
  if (!values) return invalid(expr.span);
  return add(expr.span, workspace_.model.functions[id].result, model::CallFunction{id, std::move(*values)});
}

ExprId Expressions::call(const ast::Expr& expr, const ast::Name& name, std::span<const ast::Expr> arguments) {
  if (const Declaration* function = declarations_.find(Space::Values, name)) return callFunction(expr, *function);
  if (name.text == "newId") {
    if (!countArguments(expr, arguments.size(), 0, 0) || !mayReadInstance(expr.span)) return invalid(expr.span);
    if (setting != Setting::Condition) return add(expr.span, uuidType, model::ReadContext{ContextValue::NewId});
    return unavailable(expr.span, "cannot be used in a condition, which must change nothing");
  }
  if (name.text == "range") {
    if (!countArguments(expr, arguments.size(), 1, 1)) return invalid(expr.span);
    return add(expr.span, workspace_.listOf(intType),
               model::CallBuiltin{Builtin::Range, {check(arguments[0], intType)}});
  }
  if (saga_ != nullptr && saga_->actions.contains(name.text)) {
    workspace_.error(Code::WrongKind, name.span, "`{}` is an action, so it gives no value", name.text).help =
        "run it as a statement of its own, or declare a `fn`";
    return invalid(expr.span);
  }
  // `round(total, 2)` means `total.round(2)`.
  if (isMethodName(name.text) && !arguments.empty()) return method(expr, infer(arguments[0]), arguments.subspan(1));
  explore(arguments);
  Suggestion suggestion{name.text};
  if (saga_ != nullptr) workspace_.consider(suggestion, saga_->actions);
  for (const std::string_view word : {"newId", "range", "succeeded", "undone"}) suggestion.consider(word);
  Diagnostic& error = declarations_.reportUnknown(Space::Values, name, "function", suggestion);
  if (name.text == "now") error.help = "write `now` without brackets";
  if (findCalendarFunction(name.text) != nullptr) error.help = "add `import std.time` at the top of the file";
  return invalid(expr.span);
}

}  // namespace skald::compiler::semantic
