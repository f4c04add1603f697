#include "compiler/syntax/builder.hpp"
#include "compiler/syntax/parse.hpp"

namespace skald::compiler::syntax {
ast::Block Builder::block(Grammar::BlockContext* context) {
  ast::Block statements;
  if (context == nullptr) return statements;
  if (++blockDepth_ > maxTreeHeight) tokens_.refuseNesting(tokens_.spanOf(context->getStart()));
  for (Grammar::StatementContext* line : context->statement()) statement(line, statements);
  --blockDepth_;
  return statements;
}

void Builder::statement(Grammar::StatementContext* context, ast::Block& block) {
  if (context->exception) return;
  const Span span = spanOf(context);
  if (auto* simple = context->simpleStatement()) {
    block.push_back(simpleStatement(simple));
  } else if (auto* move = context->gotoStatement()) {
    block.push_back({span, ast::Goto{nameOf(move->UPPER_NAME()), expressionIn(move->reason())}});
  } else if (auto* binding = context->letStatement()) {
    block.push_back({span, let(binding)});
  } else if (auto* choice = context->ifStatement()) {
    block.push_back({span, branches(choice)});
  } else if (auto* loop = context->forStatement()) {
    block.push_back({span, ast::For{nameOf(loop->name()), expression(loop->expression()), this->block(loop->block())}});
  } else if (auto* emit = context->emitStatement()) {
    const auto kind = chosenBy<model::MessageKind>(emit->getStart(), {Grammar::PUBLISH, Grammar::SEND, Grammar::REPLY});
    block.push_back({span, ast::Emit{kind, tokens_.spanOf(emit->getStart()), message(emit->message())}});
  } else if (auto* made = context->callStatement()) {
    block.push_back({span, call(made)});
  } else if (auto* rollback = context->compensateStatement()) {
    block.push_back({span, compensate(rollback)});
  } else if (auto* refusal = context->rejectStatement()) {
    block.push_back({span, ast::Reject{expression(refusal->expression())}});
  } else {
    block.push_back({span, ast::Commit{}});
  }
}

ast::Let Builder::let(Grammar::LetStatementContext* context) {
  return {nameOf(context->name()), optionalType(context->typeReference()), expression(context->expression())};
}

ast::If Builder::branches(Grammar::IfStatementContext* context) {
  const std::vector<Grammar::ExpressionContext*> conditions = context->expression();
  const std::vector<Grammar::BlockContext*> blocks = context->block();
  blockDepth_ += conditions.size() - 1;
  ast::If first;
  ast::If* last = &first;
  for (std::size_t index = 0; index < conditions.size(); ++index) {
    if (index > 0) {
      const Span span = tokens_.spanOf(tokens_.before(conditions[index]->getStart())).through(spanOf(context));
      last->otherwise.push_back({span, ast::If{}});
      last = &std::get<ast::If>(last->otherwise.back().node);
    }
    last->condition = expression(conditions[index]);
    last->then = block(blocks[index]);
  }
  if (blocks.size() > conditions.size()) last->otherwise = block(blocks.back());
  blockDepth_ -= conditions.size() - 1;
  return first;
}

ast::Call Builder::call(Grammar::CallStatementContext* context) {
  ast::Call made{.command = message(context->message(0)), .limit = expressionIn(context)};
  if (auto* undo = context->message(1)) made.undo = message(undo);
  setRetry(made.retry, context->retryClause());
  return made;
}

ast::Compensate Builder::compensate(Grammar::CompensateStatementContext* context) {
  ast::Compensate rollback{.commands = namesOf(context->upperNames()),
                           .target = nameOf(context->UPPER_NAME(0)),
                           .because = expressionIn(context->reason())};
  if (auto* otherwise = context->UPPER_NAME(1)) rollback.otherwise = nameOf(otherwise);
  for (Grammar::CompensateModeContext* mode : context->compensateMode()) {
    (mode->getStart()->getType() == Grammar::PENDING ? rollback.pendingOnly : rollback.parallel) = true;
  }
  return rollback;
}

ast::Statement Builder::simpleStatement(Grammar::SimpleStatementContext* context) {
  ast::Expr subject = suffixed(nameOrCall(context->name(), context->arguments()), context->suffix());
  Grammar::AssignmentContext* assignment = context->assignment();
  if (assignment == nullptr) return {spanOf(context), ast::Perform{std::move(subject)}};
  ast::Assign assign{
      .place = std::move(subject), .symbol = nameOf(assignment), .value = expression(assignment->expression())};
  if (assign.symbol.text != "=") assign.op = operatorWritten(assign.symbol.text.substr(0, 1));
  return {spanOf(context), std::move(assign)};
}

ast::Test Builder::test(Grammar::TestDeclarationContext* context) {
  ast::Test built{.name = plainString(context->string())};
  for (Grammar::TestStepContext* step : context->testBody()->testStep()) {
    if (step->exception) continue;
    if (auto* input = step->givenStep()) {
      built.steps.push_back(given(input));
    } else if (auto* expectation = step->expectStep()) {
      built.steps.push_back(expect(expectation));
    } else if (auto* operation = step->operatorStep()) {
      built.steps.push_back(operate(operation));
    } else if (auto* control = step->transitStep()) {
      built.steps.push_back(transit(control));
    } else if (auto* start = step->startStep()) {
      const std::uint32_t version = smallNumber(start->versionNumber()->INTEGER()->getSymbol(), 1);
      built.steps.push_back({spanOf(step), ast::StartOnVersion{nameOf(start->UPPER_NAME()), version}});
    } else if (auto* time = step->timeStep()) {
      const bool absolute = time->getStart()->getType() == Grammar::CLOCK;
      built.steps.push_back({spanOf(step), ast::MoveClock{absolute, expression(time->expression())}});
    } else {
      built.steps.push_back({spanOf(step), let(step->letStatement())});
    }
  }
  return built;
}

ast::TestStep Builder::given(Grammar::GivenStepContext* context) {
  const Span span = spanOf(context);
  if (context->message() == nullptr) return {span, model::GivenAgain{}};
  if (context->form != nullptr) {
    const auto result =
        chosenBy<model::CallResult>(context->form, {Grammar::OK, Grammar::TRANSIENT, Grammar::PERMANENT});
    return {span, ast::GivenResult{result, message(context->message()), pick(context->pick())}};
  }
  ast::GivenMessage input{.message = message(context->message()), .actor = expressionIn(context->actor())};
  if (auto* answered = context->answered()) {
    input.answers = message(answered->message());
    input.pick = pick(answered->pick());
  }
  return {span, std::move(input)};
}

std::optional<std::uint32_t> Builder::pick(Grammar::PickContext* context) {
  if (context == nullptr) return std::nullopt;
  return smallNumber(context->INTEGER()->getSymbol(), 0);
}

ast::TestStep Builder::transit(Grammar::TransitStepContext* context) {
  if (context->message() == nullptr) return {spanOf(context), model::Release{}};
  const bool reply = context->getToken(Grammar::REPLY, 0) != nullptr;
  return {spanOf(context), ast::Hold{message(context->message()), reply, pick(context->pick())}};
}

ast::TestStep Builder::expect(Grammar::ExpectStepContext* context) {
  const Span span = spanOf(context);
  if (auto* outcome = context->outcome()) {
    return {span, model::ExpectOutcome{chosenBy<model::ExpectedOutcome>(
                      outcome->getStart(),
                      {Grammar::APPLIED, Grammar::DUPLICATE, Grammar::DEFERRED, Grammar::IGNORED, Grammar::REJECTED})}};
  }
  if (auto* flaw = context->flaw()) {
    return {span, ast::ExpectNoFlaw{{nameOf(flaw).text + ' ' + nameOf(flaw->getStop()).text, spanOf(flaw)}}};
  }
  const bool none = context->getToken(Grammar::NO, 0) != nullptr;
  if (auto* pattern = context->message()) {
    const std::uint32_t count = none ? 0 : context->count != nullptr ? smallNumber(context->count, 0) : 1;
    return {span, ast::ExpectMessages{message(pattern), count, context->getToken(Grammar::DEAD, 0) != nullptr}};
  }
  ast::ExpectInstance expectation{.instance = instance(context->instance()),
                                  .data = record(nameOf(context->instance()), context->fieldValues())};
  if (auto* version = context->versionNumber()) expectation.version = smallNumber(version->INTEGER()->getSymbol(), 1);
  if (none) expectation.status = model::ExpectedStatus::Absent;
  if (auto* status = context->status(0)) {
    expectation.status =
        chosenBy(status->getStart(), {Grammar::RUNNING, Grammar::STUCK, Grammar::COMPENSATING, Grammar::PAUSED},
                 model::ExpectedStatus::Running);
  }
  if (auto* second = context->status(1)) misplaced(spanOf(second), "an instance has one status", "remove this one");
  if (auto* name = context->UPPER_NAME()) expectation.state = nameOf(name);
  return {span, std::move(expectation)};
}

ast::TestStep Builder::operate(Grammar::OperatorStepContext* context) {
  if (auto* pattern = context->message()) return {spanOf(context), ast::Replay{message(pattern)}};
  if (auto* version = context->INTEGER()) {
    auto* one = context->instance();
    return {spanOf(context), ast::MigrateInstances{one != nullptr ? nameOf(one) : nameOf(context->UPPER_NAME()),
                                                   expressionIn(one), smallNumber(version->getSymbol(), 1)}};
  }
  const auto verb = chosenBy<model::OperatorVerb>(
      context->verb, {Grammar::RETRY, Grammar::SKIP_WORD, Grammar::PAUSE, Grammar::RESUME, Grammar::TERMINATE,
                      Grammar::GOTO, Grammar::COMPENSATE, Grammar::SET});
  ast::Operate operation{.verb = verb,
                         .instance = instance(context->instance()),
                         .data = record(nameOf(context->instance()), context->fieldValues())};
  if (auto* target = context->UPPER_NAME()) operation.target = nameOf(target);
  return {spanOf(context), std::move(operation)};
}

ast::Instance Builder::instance(Grammar::InstanceContext* context) {
  return {nameOf(context), expression(context->expression())};
}

}  // namespace skald::compiler::syntax
