#include <fmt/format.h>

#include "compiler/source/unicode.hpp"
#include "compiler/syntax/builder.hpp"

namespace skald::compiler::syntax {

Span Builder::spanOf(Context* context) const {
  return tokens_.spanOf(context->getStart()).through(tokens_.spanOf(context->getStop()));
}

ast::Name Builder::nameOf(const Token* token) const { return {composed(tokens_.textOf(token)), tokens_.spanOf(token)}; }

std::vector<ast::Name> Builder::namesOf(Grammar::UpperNamesContext* context) const {
  std::vector<ast::Name> names;
  if (context == nullptr) return names;
  for (Terminal* name : context->UPPER_NAME()) names.push_back(nameOf(name));
  return names;
}

ast::Name Builder::declaredName(ast::Name name) {
  if (name.text.find('.') != std::string::npos) {
    tokens_.lose(name.span);
    tokens_.report({.code = Code::Syntax,
                    .span = name.span,
                    .message = "a declared name cannot hold a `.`",
                    .help = "to give a message such a name on the wire, put `@name(\"...\")` before it"});
  }
  return name;
}

ast::Header Builder::header(Context* context, ast::Name name, Grammar::AnnotationContext* annotation) {
  ast::Header built{.name = declaredName(std::move(name)),
                    .doc = tokens_.docBefore(context->getStart()),
                    .digest = tokens_.digest(context->getStart(), context->getStop())};
  if (annotation == nullptr) return built;
  const ast::Name word = nameOf(annotation->name());
  const ast::Name wireName = plainString(annotation->string());
  if (word.text != "name") {
    tokens_.report({.code = Code::Syntax,
                    .span = word.span,
                    .message = fmt::format("there is no annotation `@{}`", word.text),
                    .help = "`@name(\"...\")` sets the name on the wire"});
  } else if (wireName.span.end - wireName.span.begin == 2) {
    tokens_.report({.code = Code::BadLiteral, .span = wireName.span, .message = "a name on the wire cannot be empty"});
  }
  built.wireName = wireName.text;
  return built;
}

void Builder::misplaced(Span span, std::string message, std::string help) {
  tokens_.report({.code = Code::Misplaced, .span = span, .message = std::move(message), .help = std::move(help)});
}

ast::File Builder::file(Grammar::FileContext* context) {
  for (Grammar::DeclarationContext* one : context->declaration()) {
    if (!one->exception) declaration(one);
  }
  return std::move(file_);
}

void Builder::declaration(Grammar::DeclarationContext* context) {
  if (auto* source = context->importDeclaration()) {
    if (auto* path = source->string()) return file_.imports.push_back({plainString(path)});
    const ast::Name package = nameOf(source->name(0));
    const ast::Name library = nameOf(source->name(1));
    file_.imports.push_back({{package.text + "." + library.text, package.span.through(library.span)}, true});
  } else if (auto* defined = context->definition()) {
    definition(defined);
  } else if (auto* fact = context->eventDeclaration()) {
    event(fact);
  } else if (auto* owner = context->serviceDeclaration()) {
    file_.services.push_back(service(owner));
  } else if (auto* process = context->sagaDeclaration()) {
    file_.sagas.push_back(saga(process));
  } else if (auto* scenario = context->testDeclaration()) {
    file_.tests.push_back(test(scenario));
  } else if (auto* dance = context->choreographyDeclaration()) {
    file_.choreographies.push_back(choreography(dance));
  } else {
    tokens_.lose(spanOf(context));
    misplaced(nameOf(context->commandDeclaration()->UPPER_NAME()).span, "a command needs a service that owns it",
              "put it inside `service someName { ... }`");
  }
}

void Builder::definition(Grammar::DefinitionContext* context) {
  if (auto* shape = context->typeDeclaration()) {
    file_.records.push_back({header(shape, nameOf(shape->UPPER_NAME())), fields(shape->fieldList())});
  } else if (auto* choices = context->enumDeclaration()) {
    ast::Enum built{header(choices, nameOf(choices->UPPER_NAME()))};
    for (Grammar::EnumCaseContext* one : choices->enumCase()) {
      built.cases.push_back(header(one, nameOf(one->UPPER_NAME()), one->annotation()));
    }
    file_.enums.push_back(std::move(built));
  } else if (auto* constant = context->constDeclaration()) {
    file_.constants.push_back({header(constant, nameOf(constant->name())), optionalType(constant->typeReference()),
                               expression(constant->expression())});
  } else if (auto* function = context->functionDeclaration()) {
    file_.functions.push_back({header(function, nameOf(function->name())), parameters(function->parameters()),
                               optionalType(function->typeReference()), expression(function->expression())});
  } else {
    Grammar::PolicyDeclarationContext* policy = context->policyDeclaration();
    ast::Policy built{header(policy, nameOf(policy->name()))};
    for (Grammar::PolicySettingContext* setting : policy->policySetting()) {
      built.settings.emplace_back(nameOf(setting), expression(setting->expression()));
    }
    file_.policies.push_back(std::move(built));
  }
}

ast::TypeName Builder::type(Grammar::TypeReferenceContext* context) {
  ast::TypeName built{
      .span = spanOf(context), .name = nameOf(context), .optional = context->getStop()->getType() == Grammar::QUESTION};
  for (Grammar::TypeReferenceContext* argument : context->typeReference()) built.arguments.push_back(type(argument));
  return built;
}

std::optional<ast::TypeName> Builder::optionalType(Grammar::TypeReferenceContext* context) {
  return context != nullptr ? std::optional{type(context)} : std::nullopt;
}

std::vector<ast::Field> Builder::fields(Grammar::FieldListContext* context) {
  std::vector<ast::Field> built;
  if (context == nullptr) return built;
  for (Grammar::FieldDeclarationContext* field : context->fieldDeclaration()) {
    if (field->exception) continue;
    built.push_back({header(field, nameOf(field->fieldName()), field->annotation()), type(field->typeReference()),
                     expressionIn(field)});
    if (auto* lookup = field->lookup(0)) {
      built.back().lookup = chosenBy(lookup->getStart(), {Grammar::UNIQUE, Grammar::INDEXED}, model::Lookup::Unique);
      built.back().lookupSpan = spanOf(lookup);
    }
    if (auto* second = field->lookup(1)) misplaced(spanOf(second), "a field has one index", "remove this word");
  }
  return built;
}

std::vector<ast::Field> Builder::parameters(Grammar::ParametersContext* context) {
  std::vector<ast::Field> built;
  if (context == nullptr) return built;
  for (Grammar::ParameterContext* parameter : context->parameter()) {
    built.push_back({{.name = nameOf(parameter)}, type(parameter->typeReference())});
  }
  return built;
}

void Builder::event(Grammar::EventDeclarationContext* context) {
  file_.events.push_back(
      {header(context, nameOf(context->UPPER_NAME()), context->annotation()), fields(context->fieldList())});
}

void Builder::setRetry(std::optional<ast::Name>& retry, Grammar::RetryClauseContext* context) {
  if (context == nullptr) return;
  if (retry) {
    misplaced(spanOf(context), "a retry policy is already set", "a service's own `retry` goes before its commands");
  }
  retry = nameOf(context->name(0));
  if (auto* last = context->name(1)) retry = {retry->text + "." + nameOf(last).text, retry->span.through(spanOf(last))};
}

ast::Command Builder::command(Grammar::CommandDeclarationContext* context) {
  ast::Command built{
      {header(context, nameOf(context->UPPER_NAME()), context->annotation()), fields(context->fieldList())}};
  for (Grammar::RetryClauseContext* retry : context->retryClause()) setRetry(built.retry, retry);
  for (Grammar::AnswersContext* answers : context->answers()) {
    Grammar::AnnotationContext* leading = answers->annotation();
    for (Grammar::AnswerContext* answer : answers->answer()) {
      Grammar::AnnotationContext* annotation = answer->annotation() != nullptr ? answer->annotation() : leading;
      leading = nullptr;
      const bool declares = answer->fieldList() != nullptr;
      const ast::Name name = nameOf(answer->UPPER_NAME());
      ast::Header head = declares ? header(answer, name, annotation) : ast::Header{.name = name};
      if (head.doc.empty()) head.doc = tokens_.docBefore(answers->getStart());
      if (annotation != nullptr && !declares) {
        misplaced(spanOf(annotation), "`@name` belongs where a message is declared", "add `{ }` to declare it here");
      }
      built.answers.push_back(
          {{std::move(head), fields(answer->fieldList())}, answers->verb->getType() == Grammar::RETURNS, declares});
    }
  }
  return built;
}

ast::Service Builder::service(Grammar::ServiceDeclarationContext* context) {
  ast::Service built{header(context, nameOf(context->name()))};
  // A saga depends on the commands that it uses, not on the others of their service.
  built.digest = tokens_.digest(context->getStart(), context->name()->getStop());
  setRetry(built.retry, context->retryClause());
  for (Grammar::ServiceMemberContext* member : context->serviceBody()->serviceMember()) {
    if (member->exception) continue;
    if (auto* order = member->commandDeclaration()) built.commands.push_back(command(order));
    if (auto* fact = member->eventDeclaration()) event(fact);
    setRetry(built.retry, member->retryClause());
  }
  return built;
}

ast::Choreography Builder::choreography(Grammar::ChoreographyDeclarationContext* context) {
  ast::Choreography built{header(context, nameOf(context->UPPER_NAME()))};
  for (Grammar::ChoreographyLineContext* line : context->choreographyBody()->choreographyLine()) {
    if (line->exception) continue;
    if (auto* one = line->reaction()) built.reactions.push_back(reaction(one));
    if (auto* key = line->fieldName()) built.keys.push_back(nameOf(key));
    std::ranges::move(namesOf(line->upperNames()),
                      std::back_inserter(line->getStart()->getType() == Grammar::STARTS ? built.starts : built.ends));
  }
  return built;
}

ast::Reaction Builder::reaction(Grammar::ReactionContext* context) {
  ast::Reaction built{.span = spanOf(context),
                      .participant = nameOf(context->name()),
                      .optional = context->getToken(Grammar::OPTIONAL, 0) != nullptr,
                      .triggers = namesOf(context->upperNames()),
                      .within = expressionIn(context)};
  if (auto* outcomes = context->outcomes()) {
    built.sends = outcomes->getStart()->getType() == Grammar::SENDS;
    built.allOutcomes = outcomes->getToken(Grammar::AMPERSAND, 0) != nullptr;
    for (Terminal* name : outcomes->UPPER_NAME()) built.outcomes.push_back(nameOf(name));
  }
  return built;
}

}  // namespace skald::compiler::syntax
