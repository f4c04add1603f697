#include "compiler/flow/summaries.hpp"

#include "compiler/flow/conditions.hpp"

namespace skald::compiler::flow {
namespace {

void mergeOutcome(Outcome& outcome, const Outcome& alternative) {
  if (!alternative) return;
  if (outcome) {
    outcome->merge(*alternative);
  } else {
    outcome = alternative;
  }
}

Effect joined(Effect first, const Effect& second) {
  first.append(second);
  return first;
}

/// Adds the reads and stops of `next`, which runs after `before`.
void addInside(Summary& summary, const Effect& before, const Summary& next) {
  for (const Read& read : next.reads) {
    if (!before.assigned.contains(read.slot)) summary.reads.push_back(read);
  }
  for (const Stop& stop : next.stops) summary.stops.push_back({stop.statement, joined(before, stop.before)});
}

/// Keeps one read of each field and one stop at each statement, so that nested actions cannot multiply them.
void condense(Summary& summary) {
  std::set<SlotId> slots;
  std::erase_if(summary.reads, [&](const Read& read) { return !slots.insert(read.slot).second; });
  std::map<const Statement*, std::size_t> places;
  std::vector<Stop> stops;
  for (Stop& stop : summary.stops) {
    const auto [place, isNew] = places.try_emplace(stop.statement, stops.size());
    if (isNew) {
      stops.push_back(std::move(stop));
    } else {
      stops[place->second].before.merge(stop.before);
    }
  }
  summary.stops = std::move(stops);
}

}  // namespace

Summaries::Summaries(const Shape& shape, const Calls& calls, Doubt doubt)
    : shape_{shape}, calls_{calls}, doubt_{doubt} {
  const auto addOther = [&](const Block& block) {
    const std::set<SlotId>& writes = shape.outlineOf(block).writes;
    writtenElsewhere_.insert(writes.begin(), writes.end());
  };
  for (const model::Start& start : shape.saga.starts) addOther(start.body);
  for (const model::Deadline& deadline : shape.saga.deadlines) addOther(deadline.body);
  for (const StateId state : shape.states()) {
    addOther(shape[state].entry);
    addOther(shape[state].exit);
    for (const Item& item : shape[state].items) {
      for (const SlotId slot : shape.outlineOf(item.body).writes) writers_[slot].push_back({state, &item});
    }
  }
  for (const model::Slot& slot : shape.saga.slots) {
    const SlotId id = shape.saga.slots.idOf(slot);
    if (slot.initial || id == model::keySlot) alwaysAssigned_.insert(id);
  }
}

void Summaries::leaveStarts() {
  Outcome common;
  for (const model::Start& start : shape_.saga.starts) {
    for (const Stop& stop : of(start.body, {}).stops) mergeOutcome(common, stop.before);
  }
  if (common) alwaysAssigned_.merge(common->assigned);
}

const Summary& Summaries::of(const Block& block, Setting setting) {
  if (shape_.outlineOf(block).asks.empty()) setting.leaf.reset();
  const std::pair key{&block, setting};
  if (const auto found = blocks_.find(key); found != blocks_.end()) return found->second;
  Summary summary = sumUp(block, setting);
  condense(summary);
  if (!mayRunThrough(shape_, block)) summary.finish.reset();
  return blocks_.emplace(key, std::move(summary)).first->second;
}

const Fork& Summaries::of(ExprId condition, Setting setting) {
  Mentions mentions;
  addMentions(shape_.model, condition, mentions);
  if (mentions.states.empty()) setting.leaf.reset();
  const auto [place, isNew] = forks_.try_emplace({condition, setting});
  if (isNew) place->second = fork(condition, {}, setting);
  return place->second;
}

Summary Summaries::sumUp(const Block& block, const Setting& setting) {
  Summary summary;
  for (const Statement& statement : block) {
    const Summary next = sumUp(statement, setting);
    addInside(summary, *summary.finish, next);
    if (!next.finish) {
      summary.finish.reset();
      break;
    }
    summary.finish->append(*next.finish);
  }
  return summary;
}

Summary Summaries::sumUp(const Statement& statement, const Setting& setting) {
  const auto& node = statement.node;
  if (const auto* branch = std::get_if<model::If>(&node)) return sumUp(*branch, setting);
  if (const auto* loop = std::get_if<model::For>(&node)) return sumUp(*loop, setting);

  Summary summary;
  std::vector<ExprId> expressions = expressionsOf(shape_.saga, statement);
  if (const auto* assign = std::get_if<model::Assign>(&node); assign != nullptr && !assign->op) {
    if (const auto* whole = std::get_if<model::ReadSlot>(&shape_.model.exprs[assign->place].node)) {
      if (!alwaysAssigned_.contains(whole->slot)) summary.finish->assigned.insert(whole->slot);
      expressions = {assign->value};
    }
  }
  for (const ExprId expr : expressions) read(expr, {}, setting, summary.reads);

  if (const auto* run = std::get_if<model::RunAction>(&node)) {
    const Summary& action = of(shape_.saga.actions[run->action].body, setting);
    addInside(summary, {}, action);
    summary.finish = action.finish;
  } else if (const auto* call = std::get_if<model::Call>(&node)) {
    summary.finish = calls_.make(setting.depth, call->site);
  } else if (const auto* reply = std::get_if<model::Reply>(&node)) {
    summary.finish = calls_.reply(reply->message);
  } else if (std::holds_alternative<model::Commit>(node)) {
    summary.stops.push_back({&statement, {}});
    summary.finish = Calls::commit();
  } else if (targetOf(statement)) {
    summary.stops.push_back({&statement, {}});
    summary.finish.reset();
  } else if (std::holds_alternative<model::Reject>(node)) {
    summary.finish.reset();
  }
  return summary;
}

Summary Summaries::sumUp(const model::If& branch, const Setting& setting) {
  const Fork ways = fork(branch.condition, {}, setting);
  Summary summary{ways.reads, {}, std::nullopt};
  const auto addWay = [&](const Outcome& way, const Block& block) {
    if (!way) return;
    const Summary inside = sumUp(block, setting);
    addInside(summary, *way, inside);
    if (inside.finish) mergeOutcome(summary.finish, joined(*way, *inside.finish));
  };
  addWay(ways.yes, branch.then);
  addWay(ways.no, branch.otherwise);
  return summary;
}

Summary Summaries::sumUp(const model::For& loop, const Setting& setting) {
  Summary summary;
  read(loop.collection, {}, setting, summary.reads);
  const Summary body = sumUp(loop.body, setting);
  if (body.finish) {
    // Any number of rounds: two are enough to tell one call from several.
    summary.finish->merge(*body.finish);
    summary.finish = joined(*summary.finish, *summary.finish);
  }
  addInside(summary, *summary.finish, body);
  return summary;
}

void Summaries::read(ExprId expr, const Effect& before, const Setting& setting, Reads& reads) {
  const model::Expr& node = shape_.model.exprs[expr];
  const auto* binary = std::get_if<model::Binary>(&node.node);
  const auto* choice = std::get_if<model::Conditional>(&node.node);
  if (const auto* slot = std::get_if<model::ReadSlot>(&node.node)) {
    if (!alwaysAssigned_.contains(slot->slot) && !before.assigned.contains(slot->slot)) {
      reads.push_back({slot->slot, node.span});
    }
  } else if (choice != nullptr || (binary != nullptr && (binary->op == model::BinaryOperator::And ||
                                                         binary->op == model::BinaryOperator::Or))) {
    const Fork ways = fork(choice != nullptr ? choice->condition : expr, before, setting);
    reads.insert(reads.end(), ways.reads.begin(), ways.reads.end());
    if (choice != nullptr && ways.yes) read(choice->whenTrue, *ways.yes, setting, reads);
    if (choice != nullptr && ways.no) read(choice->whenFalse, *ways.no, setting, reads);
  } else {
    for (const ExprId operand : model::operandsOf(node)) read(operand, before, setting, reads);
  }
}

Fork Summaries::fork(ExprId condition, const Effect& before, const Setting& setting) {
  const auto& node = shape_.model.exprs[condition].node;
  if (const auto* unary = std::get_if<model::Unary>(&node);
      unary != nullptr && unary->op == model::UnaryOperator::Not) {
    Fork ways = fork(unary->operand, before, setting);
    std::swap(ways.yes, ways.no);
    return ways;
  }
  const auto* binary = std::get_if<model::Binary>(&node);
  if (binary != nullptr && (binary->op == model::BinaryOperator::And || binary->op == model::BinaryOperator::Or)) {
    const auto goesOn = binary->op == model::BinaryOperator::And ? &Fork::yes : &Fork::no;
    const auto decided = binary->op == model::BinaryOperator::And ? &Fork::no : &Fork::yes;
    Fork left = fork(binary->left, before, setting);
    if (!(left.*goesOn)) return left;
    const Fork right = fork(binary->right, *(left.*goesOn), setting);
    left.reads.insert(left.reads.end(), right.reads.begin(), right.reads.end());
    left.*goesOn = right.*goesOn;
    mergeOutcome(left.*decided, right.*decided);
    return left;
  }
  Fork ways = forkOnAtom(condition, setting);
  read(condition, before, setting, ways.reads);
  if (ways.yes) ways.yes = joined(before, *ways.yes);
  if (ways.no) ways.no = joined(before, *ways.no);
  return ways;
}

}  // namespace skald::compiler::flow
