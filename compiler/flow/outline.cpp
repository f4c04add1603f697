#include "compiler/flow/shape.hpp"

namespace skald::compiler::flow {
namespace {

std::optional<SlotId> slotOfPlace(const model::Model& model, ExprId place) {
  for (;;) {
    const model::Expr& expr = model.exprs[place];
    if (const auto* read = std::get_if<model::ReadSlot>(&expr.node)) return read->slot;
    const std::vector<ExprId> operands = model::operandsOf(expr);
    if (operands.empty()) return std::nullopt;
    place = operands.front();
  }
}

struct OwnExpressions {
  using List = std::vector<ExprId>;
  const model::Saga& saga;

  static List listOf(const std::optional<ExprId>& expr) { return expr ? List{*expr} : List{}; }

  List operator()(const model::Let& let) const { return {let.value}; }
  List operator()(const model::Assign& assign) const { return {assign.value, assign.place}; }
  List operator()(const model::Mutate& mutate) const { return {mutate.argument, mutate.place}; }
  List operator()(const model::If& branch) const { return {branch.condition}; }
  List operator()(const model::For& loop) const { return {loop.collection}; }
  List operator()(const model::RunAction& run) const { return run.arguments; }
  List operator()(const model::Outgoing& outgoing) const { return {outgoing.value}; }
  List operator()(const model::Commit&) const { return {}; }
  List operator()(const model::Goto& move) const { return listOf(move.because); }
  List operator()(const model::Compensate& move) const { return listOf(move.because); }
  List operator()(const model::Reject& reject) const { return {reject.reason}; }
  List operator()(const model::Call& call) const {
    const model::CallSite& site = saga.callSites[call.site];
    List list{site.command.value};
    if (site.undo) list.push_back(site.undo->value);
    if (site.limit) list.push_back(*site.limit);
    return list;
  }
};

void addAction(const Outline& action, const Ending& around, Outline& outline) {
  std::set<const Statement*> known;
  if (!action.endings.empty()) {
    for (const Ending& ending : outline.endings) known.insert(ending.statement);
  }
  for (const Ending& ending : action.endings) {
    // A statement that is reached twice is listed again only while that stays cheap.
    constexpr std::size_t fewEndings = 32;
    if (known.contains(ending.statement) && outline.endings.size() >= fewEndings) continue;
    Ending& added =
        outline.endings.emplace_back(Ending{ending.statement, around.tests, around.inLoop || ending.inLoop});
    added.tests.insert(added.tests.end(), ending.tests.begin(), ending.tests.end());
  }
  outline.commits = outline.commits || action.commits;
  outline.calls.insert(action.calls.begin(), action.calls.end());
  outline.sends.insert(action.sends.begin(), action.sends.end());
  outline.writes.insert(action.writes.begin(), action.writes.end());
  outline.asks.insert(action.asks.begin(), action.asks.end());
}

}  // namespace

void addMentions(const model::Model& model, ExprId expr, Mentions& mentions) {
  const auto& node = model.exprs[expr].node;
  if (const auto* read = std::get_if<model::ReadSlot>(&node)) mentions.slots.insert(read->slot);
  if (const auto* in = std::get_if<model::InState>(&node)) mentions.states.insert(in->state);
  const auto* context = std::get_if<model::ReadContext>(&node);
  if (std::holds_alternative<model::ReadLocal>(node) || std::holds_alternative<model::Undone>(node) ||
      std::holds_alternative<model::InState>(node) ||
      (context != nullptr && context->value == model::ContextValue::NewId)) {
    mentions.other = true;
  }
  for (const ExprId operand : model::operandsOf(model.exprs[expr])) addMentions(model, operand, mentions);
}

std::optional<StateId> targetOf(const Statement& statement) {
  if (const auto* move = std::get_if<model::Goto>(&statement.node)) return move->target.id;
  if (const auto* move = std::get_if<model::Compensate>(&statement.node)) return move->target.id;
  return std::nullopt;
}

std::vector<StateId> targetsOf(const Outline& outline) {
  std::vector<StateId> targets;
  for (const Ending& ending : outline.endings) {
    if (const auto target = targetOf(*ending.statement)) targets.push_back(*target);
    const auto* compensate = std::get_if<model::Compensate>(&ending.statement->node);
    if (compensate != nullptr && compensate->otherwise) targets.push_back(compensate->otherwise->id);
  }
  return targets;
}

std::vector<ExprId> expressionsOf(const model::Saga& saga, const Statement& statement) {
  return std::visit(OwnExpressions{saga}, statement.node);
}

const Outline& Shape::outlineOf(const Block& block) const {
  const auto [place, isNew] = outlines_.try_emplace(&block);
  if (isNew) {
    Ending around;
    place->second.mayFinish = addBlock(block, around, place->second);
  }
  return place->second;
}

bool Shape::addBlock(const Block& block, Ending& around, Outline& outline) const {
  return std::ranges::all_of(block, [&](const Statement& one) { return addStatement(one, around, outline); });
}

bool Shape::addStatement(const Statement& statement, Ending& around, Outline& outline) const {
  const auto& node = statement.node;
  const std::vector<ExprId> expressions = expressionsOf(saga, statement);
  Mentions mentions;
  for (const ExprId expr : expressions) addMentions(model, expr, mentions);
  outline.asks.merge(mentions.states);

  if (std::holds_alternative<model::Assign>(node) || std::holds_alternative<model::Mutate>(node)) {
    if (const auto slot = slotOfPlace(model, expressions.back())) outline.writes.insert(*slot);
  } else if (const auto* branch = std::get_if<model::If>(&node)) {
    around.tests.push_back({branch->condition, true});
    const bool thenFinishes = addBlock(branch->then, around, outline);
    around.tests.back().holds = false;
    const bool otherwiseFinishes = addBlock(branch->otherwise, around, outline);
    around.tests.pop_back();
    return thenFinishes || otherwiseFinishes;
  } else if (const auto* loop = std::get_if<model::For>(&node)) {
    Ending inside{nullptr, around.tests, true};
    addBlock(loop->body, inside, outline);
  } else if (const auto* run = std::get_if<model::RunAction>(&node)) {
    const Outline& action = outlineOf(saga.actions[run->action].body);
    addAction(action, around, outline);
    return action.mayFinish;
  } else if (const auto* call = std::get_if<model::Call>(&node)) {
    outline.calls.insert(call->site);
  } else if (const auto* send = std::get_if<model::Send>(&node)) {
    outline.sends.insert(send->message);
  } else if (std::holds_alternative<model::Commit>(node)) {
    outline.commits = true;
  } else if (targetOf(statement) || std::holds_alternative<model::Reject>(node)) {
    outline.endings.push_back({&statement, around.tests, around.inLoop});
    return false;
  }
  return true;
}

}  // namespace skald::compiler::flow
