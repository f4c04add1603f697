#include "compiler/semantic/declarations.hpp"

#include "compiler/semantic/expressions.hpp"
#include "runtime/core/json.hpp"

namespace skald::compiler::semantic {
namespace {

/// What people bring from other languages.
constexpr std::array foreignTypes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"boolean", "bool"},
    {"integer", "int"},
    {"long", "int"},
    {"float", "decimal"},
    {"double", "decimal"},
    {"number", "decimal"},
    {"str", "string"},
    {"text", "string"},
    {"guid", "uuid"},
    {"date", "timestamp"},
    {"datetime", "timestamp"},
    {"instant", "timestamp"},
    {"timespan", "duration"},
    {"array", "list"},
    {"dict", "map"},
});

Suggestion typeSuggestion(const std::string& written) {
  Suggestion suggestion{written};
  for (const std::string_view name : std::span{model::scalarNames}.subspan(1)) suggestion.consider(name);
  for (const std::string_view name : {"list", "set", "map"}) suggestion.consider(name);
  for (const auto& [foreign, native] : foreignTypes) {
    if (foldName(written) == foreign) suggestion.insistOn(native);
  }
  return suggestion;
}

}  // namespace

void Declarations::enter(const Unit& unit) {
  open(unit);
  const std::size_t first = all_.size();
  declareAll(unit.syntax);
  for (std::size_t index = first; index < all_.size(); ++index) use(all_[index], all_[index].syntax->name.span);
  for (const ast::Service& service : unit.syntax.services) linkService(service);
}

void Declarations::declareAll(const ast::File& file) {
  model::Model& model = workspace_.model;
  for (const ast::Record& record : file.records) {
    declare(DeclarationKind::Record, Space::Types, record, workspace_.addRecord(declaredBy(record)).index);
  }
  for (const ast::Enum& choices : file.enums) {
    declare(DeclarationKind::Enum, Space::Types, choices, model.enums.add({declaredBy(choices)}).index);
  }
  for (const ast::Constant& constant : file.constants) {
    declare(DeclarationKind::Constant, Space::Values, constant, model.constants.add({declaredBy(constant)}).index);
  }
  for (const ast::Function& function : file.functions) {
    declare(DeclarationKind::Function, Space::Values, function, model.functions.add({declaredBy(function)}).index);
  }
  for (const ast::Policy& policy : file.policies) {
    declare(DeclarationKind::Policy, Space::Policies, policy, model.policies.add({declaredBy(policy)}).index);
  }
  for (const ast::Record& event : file.events) declareMessage(event, MessageKind::Event);
  for (const ast::Service& service : file.services) {
    for (const ast::Command& command : service.commands) {
      declareMessage(command, MessageKind::Command);
      for (const ast::Answer& answer : command.answers) declareAnswer(answer);
    }
  }
}

void Declarations::declareMessage(const ast::Record& syntax, MessageKind kind) {
  const model::RecordId record = workspace_.addRecord(declaredBy(syntax));
  const std::string wireName = syntax.wireName.value_or(syntax.name.text);
  const MessageId id = workspace_.model.messages.add({declaredBy(syntax), kind, wireName, record});
  workspace_.model.records[record].message = id;
  if (!namesIn(unit_->file, Space::Types).contains(syntax.name.text)) claimWireName(wireNames_, syntax, wireName);
  declare(DeclarationKind::Message, Space::Types, syntax, id.index);
}

/// Several commands may spell out one reply, as long as they spell it alike.
void Declarations::declareAnswer(const ast::Answer& answer) {
  if (!answer.declares) return;
  const Names<Declaration*>& names = namesIn(unit_->file, Space::Types);
  const auto earlier = names.find(answer.name.text);
  if (earlier != names.end() && earlier->second->syntax->digest == answer.digest) return;
  declareMessage(answer, MessageKind::Reply);
}

void Declarations::claimWireName(Names<const ast::Header*>& taken, const ast::Header& syntax,
                                 const std::string& wireName) {
  const auto [entry, isNew] = taken.try_emplace(wireName, &syntax);
  if (isNew) return;
  const ast::Name& other = entry->second->name;
  Diagnostic& error = workspace_.duplicate(syntax.name, other.span);
  error.message = fmt::format("`{}` and `{}` cannot be told apart on the wire", syntax.name.text, other.text);
  error.labels = {{other.span, "this is the other one"}};
  error.help = "give one of them another name, or another `@name(\"...\")`";
}

void Declarations::resolve(Declaration& declaration) {
  Declaration* const user = std::exchange(current_, &declaration);
  declaration.progress = Declaration::Progress::Underway;
  const ast::Header& syntax = *declaration.syntax;
  const std::uint32_t row = declaration.row;
  switch (declaration.kind) {
    case DeclarationKind::Record: resolveRecord(static_cast<const ast::Record&>(syntax), model::RecordId{row}); break;
    case DeclarationKind::Message:
      resolveRecord(static_cast<const ast::Record&>(syntax), workspace_.model.messages[MessageId{row}].record);
      break;
    case DeclarationKind::Enum: resolveEnum(static_cast<const ast::Enum&>(syntax), model::EnumId{row}); break;
    case DeclarationKind::Constant:
      resolveConstant(static_cast<const ast::Constant&>(syntax), model::ConstantId{row});
      break;
    case DeclarationKind::Function: resolveFunction(static_cast<const ast::Function&>(syntax), declaration); break;
    case DeclarationKind::Policy: resolvePolicy(static_cast<const ast::Policy&>(syntax), model::PolicyId{row}); break;
    default: break;
  }
  declaration.progress = Declaration::Progress::Done;
  declaration.hash = hashOf(declaration);
  current_ = user;
}

model::Field Declarations::field(const ast::Field& syntax) {
  model::Field built{declaredBy(syntax), syntax.wireName.value_or(syntax.name.text), type(syntax.type)};
  if (syntax.defaultValue) {
    built.defaultValue = Expressions{workspace_, *this, Setting::Constant}.fold(*syntax.defaultValue, built.type);
    // A default that failed still excuses the field from being given.
    if (!built.defaultValue) built.type = unknownType;
  }
  return built;
}

void Declarations::resolveRecord(const ast::Record& syntax, model::RecordId record) {
  Names<const ast::Header*> wireNames;
  for (const ast::Field& one : syntax.fields) {
    if (one.lookup != model::Lookup::None) {
      Diagnostic& error = workspace_.error(Code::Misplaced, one.lookupSpan, "only a saga's `data` can have an index");
      error.help = "remove this word";
      error.fix = Edit{one.lookupSpan, ""};
    }
    model::Field built = field(one);
    const Positions& names = workspace_.membersOf(workspace_.model.records[record].type);
    if (const auto first = names.find(built.name); first != names.end()) {
      workspace_.duplicate(one.name, workspace_.model.records[record].fields[first->second].span);
      continue;
    }
    claimWireName(wireNames, one, foldName(built.wireName));
    workspace_.addField(record, std::move(built));
  }
}

void Declarations::resolveEnum(const ast::Enum& syntax, model::EnumId id) {
  model::Enum& choices = workspace_.model.enums[id];
  choices.type = workspace_.intern({.kind = TypeKind::Enum, .enumeration = id});
  if (syntax.cases.empty()) workspace_.error(Code::BadType, syntax.name.span, "`{}` has no values", syntax.name.text);
  Names<const ast::Header*> wireNames;
  for (const ast::Header& one : syntax.cases) {
    const auto [first, isNew] = workspace_.membersOf(choices.type).emplace(one.name.text, choices.cases.size());
    if (!isNew) {
      workspace_.duplicate(one.name, choices.cases[first->second].span);
      continue;
    }
    choices.cases.push_back({declaredBy(one), one.wireName.value_or(one.name.text)});
    claimWireName(wireNames, one, foldName(choices.cases.back().wireName));
  }
}

void Declarations::resolveConstant(const ast::Constant& syntax, model::ConstantId id) {
  const ExprId expr = Expressions{workspace_, *this, Setting::Constant}.checkDeclared(syntax.value, syntax.type);
  if (std::optional<Value> value = workspace_.fold(expr)) {
    workspace_.model.constants[id].type = workspace_.typeOf(expr);
    workspace_.model.constants[id].value = std::move(*value);
  }
}

void Declarations::resolveFunction(const ast::Function& syntax, Declaration& declaration) {
  Expressions expressions{workspace_, *this, Setting::Function};
  model::Function built{declaredBy(syntax), expressions.bindParameters(syntax.parameters)};
  built.body = expressions.checkDeclared(syntax.body, syntax.result);
  built.result = workspace_.typeOf(built.body);
  if (++declaration.callDepth == maxDeclarationDepth + 1) {
    workspace_.error(Code::LimitExceeded, syntax.name.span, "functions call each other more than {} levels deep",
                     maxDeclarationDepth);
  }
  workspace_.model.functions[model::FunctionId{declaration.row}] = std::move(built);
}

TypeId Declarations::builtInType(const ast::TypeName& syntax) {
  const std::string& name = syntax.name.text;
  const auto* const scalar = std::find(model::scalarNames.begin() + 1, model::scalarNames.end(), name);
  const std::size_t wanted = name == "map" ? 2 : name == "list" || name == "set" ? 1 : 0;
  if (wanted == 0 && scalar == model::scalarNames.end()) {
    reportUnknown(Space::Types, syntax.name, "type", typeSuggestion(name));
    return unknownType;
  }
  if (wanted == 0) return TypeId{static_cast<std::uint32_t>(scalar - model::scalarNames.begin())};
  if (syntax.arguments.size() != wanted) {
    workspace_.error(Code::BadType, syntax.span, "`{}` is written like `{}<{}>`", name, name,
                     wanted == 2 ? "string, int" : "string");
    return unknownType;
  }
  const TypeId first = type(syntax.arguments[0]);
  if (name == "list") return workspace_.listOf(first);
  if (name == "set") return workspace_.setOf(first);
  return workspace_.mapOf(requireMapKey(first, syntax.arguments[0].span), type(syntax.arguments[1]));
}

TypeId Declarations::requireMapKey(TypeId type, Span span) {
  if (workspace_.canBeKey(type)) return type;
  workspace_.error(Code::BadType, span, "`{}` cannot be the key of a map", workspace_.nameOf(type)).help =
      "use a scalar such as `string`, `int` or `uuid`, or an enum";
  return unknownType;
}

TypeId Declarations::type(const ast::TypeName& syntax) {
  const Workspace::Descent descent{workspace_, syntax.span};
  if (descent.tooDeep()) return unknownType;
  const model::Model& model = workspace_.model;
  const Declaration* declaration = find(Space::Types, syntax.name);
  TypeId named = unknownType;
  if (declaration == nullptr) {
    named = builtInType(syntax);
  } else if (declaration->progress != Declaration::Progress::Done) {
    return unknownType;
  } else if (declaration->kind == DeclarationKind::Enum) {
    named = model.enums[model::EnumId{declaration->row}].type;
  } else if (declaration->kind == DeclarationKind::Record) {
    named = model.records[model::RecordId{declaration->row}].type;
  } else {
    named = model.recordOf(MessageId{declaration->row}).type;
  }
  const bool takesArguments = workspace_.isSequence(named) || workspace_.kindOf(named) == TypeKind::Map;
  if (!syntax.arguments.empty() && !takesArguments && named != unknownType) {
    workspace_.error(Code::BadType, syntax.span, "`{}` takes no types in `<...>`", syntax.name.text);
  }
  return workspace_.bounded(syntax.optional ? workspace_.optionalOf(named) : named, syntax.span);
}

}  // namespace skald::compiler::semantic
