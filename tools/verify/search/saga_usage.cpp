#include "tools/verify/search/saga_usage.hpp"

#include <algorithm>

#include "compiler/lower/inspect.hpp"
#include "compiler/model/evaluate.hpp"
#include "tools/verify/search/expression_usage.hpp"

namespace skald::verify {
namespace {

class SagaUsage {
 public:
  explicit SagaUsage(const model::Model& model) : model_{model} {}

  void add(const model::Saga& saga) {
    saga_ = &saga;
    expressions_.enter(saga);
    for (const model::Slot& slot : saga.slots) declare(slot);
    for (const model::Route& route : saga.routes) {
      expressions_.copy(expressions_.trace(route.value), expressions_.slot(route.slot));
      usage_.decide(expressions_.slot(route.slot));
      usage_.kinship(expressions_.slot(route.slot)).roles |= Kinship::Correlated;
    }
    for (const model::Start& start : saga.starts) {
      if (start.guard) decide(*start.guard);
      block(start.body);
    }
    for (const model::State& state : saga.states) add(state);
    for (const model::Action& action : saga.actions) block(action.body);
    for (const model::CallSite& site : saga.callSites) add(site);
    for (const model::Deadline& deadline : saga.deadlines) {
      decide(deadline.time);
      block(deadline.body);
    }
    for (const model::Invariant& invariant : saga.invariants) decide(invariant.condition);
    for (const model::Assumption& assumption : saga.assumptions) decide(assumption.condition);
    for (const model::Migration& migration : saga.migrations) {
      for (const model::OldField& field : migration.reads) {
        expressions_.copy(usage_.named(Usage::slotName(saga.name, model_.locals[field.local].name)),
                          expressions_.local(field.local));
      }
      block(migration.body);
    }
  }

  Usage finish() {
    for (const model::Test& test : model_.tests) {
      for (const model::TestStep& step : test.steps) {
        if (const auto* given = std::get_if<model::GivenMessage>(&step.node)) noteTestData(*given);
      }
    }
    for (const auto& [value, slot] : assignments_) {
      if (usage_.dependsOn(value, slot)) usage_.accumulate(slot);
    }
    for (const auto& [item, time] : timers_) {
      if (usage_.dependsOn(time, usage_.named(Usage::calendar))) usage_.calendarTimers.insert(item);
    }
    usage_.finish();
    return std::move(usage_);
  }

 private:
  using Place = Usage::Place;

  Place decide(model::ExprId expr) {
    const Place place = expressions_.trace(expr);
    usage_.decide(place);
    return place;
  }

  /// Nothing and zero are where counters and sums begin, not values that they are meant to meet.
  static bool isBlank(const Value& value) { return value.isNumber() && value == Value::integer(0); }

  void declare(const model::Slot& slot) {
    const Place place = expressions_.slot(saga_->slots.idOf(slot));
    if (slot.initial && !isBlank(*slot.initial))
      expressions_.note(place, slot.type, *slot.initial, &Kinship::constants);
    Kinship& kinship = usage_.kinship(place);
    kinship.slots.push_back(Usage::slotName(saga_->name, slot.name));
    if (slot.lookup == model::Lookup::Key) kinship.roles |= Kinship::Key;
    if (slot.lookup == model::Lookup::Unique) kinship.roles |= Kinship::Unique;
  }

  void add(const model::State& state) {
    block(state.entry);
    block(state.exit);
    for (const model::Item& item : state.items) {
      if (item.guard) decide(*item.guard);
      if (const auto* when = std::get_if<model::When>(&item.node)) decide(when->condition);
      if (const auto* timer = std::get_if<model::Timer>(&item.node))
        usage_.setTimer(timers_[&item] = expressions_.trace(timer->time));
      block(item.body);
    }
  }

  void add(const model::CallSite& site) {
    expressions_.trace(site.command.value);
    if (site.undo) expressions_.trace(site.undo->value);
    if (site.limit) decide(*site.limit);
    const model::Message& command = model_.messages[site.command.message];
    for (const auto* replies : {&command.returns, &command.rejects}) {
      for (const model::MessageId reply : *replies) {
        const model::RecordId record = model_.messages[reply].record;
        shareFields(command.record, record);
        if (command.result && replies == &command.returns) shareFields(record, *command.result);
      }
    }
  }

  void shareFields(model::RecordId from, model::RecordId to) {
    const std::vector<model::Field>& sources = model_.records[from].fields;
    const std::vector<model::Field>& targets = model_.records[to].fields;
    for (std::uint32_t source = 0; source < sources.size(); ++source) {
      const auto target = std::ranges::find(targets, sources[source].name, &model::Field::name);
      if (target == targets.end()) continue;
      expressions_.copy(expressions_.field(from, source),
                        expressions_.field(to, static_cast<std::uint32_t>(target - targets.begin())));
    }
  }

  void block(const model::Block& statements) {
    compiler::forEachStatement(statements, [this](const model::Statement& statement) {
      std::visit([this](const auto& node) { this->flow(node); }, statement.node);
      for (const model::ExprId expr : compiler::expressionsOf(statement)) expressions_.trace(expr);
    });
  }

  struct Target {
    Place part;   // what takes the value
    Place whole;  // the slot or local that holds that part
  };

  Target targetOf(model::ExprId id) {
    const model::Expr& expr = model_.exprs[id];
    if (const auto* slot = std::get_if<model::ReadSlot>(&expr.node)) {
      return {expressions_.slot(slot->slot), expressions_.slot(slot->slot)};
    }
    if (const auto* local = std::get_if<model::ReadLocal>(&expr.node)) {
      return {expressions_.local(local->local), expressions_.local(local->local)};
    }
    Target target = targetOf(model::operandsOf(expr).front());
    if (const auto* read = std::get_if<model::ReadField>(&expr.node)) {
      target.part = expressions_.field(model_.typeOf(read->record).record, read->field);
    }
    if (const auto* index = std::get_if<model::Index>(&expr.node)) {
      usage_.feed(expressions_.trace(index->index), target.part);
    }
    return target;
  }

  static void flow(const auto& /*statement*/) {}
  void flow(const model::Let& let) { expressions_.copy(expressions_.trace(let.value), expressions_.local(let.local)); }
  void flow(const model::If& choice) { decide(choice.condition); }
  void flow(const model::For& loop) { expressions_.copy(decide(loop.collection), expressions_.local(loop.element)); }

  void flow(const model::RunAction& run) {
    for (std::size_t position = 0; position < run.arguments.size(); ++position) {
      expressions_.copy(expressions_.trace(run.arguments[position]),
                        expressions_.local(saga_->actions[run.action].parameters[position]));
    }
  }

  void flow(const model::Assign& assign) {
    const Target target = targetOf(assign.place);
    if (assign.op) {
      expressions_.calculate(*assign.op, assign.value, true, target.part);
      if (*assign.op == model::BinaryOperator::Multiply) usage_.decide(target.whole);
      return usage_.accumulate(target.whole);
    }
    if (const auto constant = expressions_.constantOf(assign.value); constant && isBlank(*constant)) return;
    expressions_.copy(expressions_.trace(assign.value), target.part);
    assignments_.emplace_back(expressions_.trace(assign.value), target.whole);
  }

  void flow(const model::Mutate& mutate) {
    const Target target = targetOf(mutate.place);
    expressions_.copy(expressions_.trace(mutate.argument), target.part);
    const bool appends =
        mutate.mutation == model::Mutation::Add && model_.typeOf(mutate.place).kind == model::TypeKind::List;
    if (!appends) usage_.kinship(target.part).roles |= Kinship::Compared;
    usage_.accumulate(target.whole);
  }

  void noteTestData(const model::GivenMessage& given) {
    const Result<Value> value = model::evaluate(model_, given.value);
    if (value) expressions_.note(usage_.fresh(), model_.exprs[given.value].type, *value, &Kinship::testData);
  }

  const model::Model& model_;
  const model::Saga* saga_ = nullptr;
  Usage usage_;
  ExpressionUsage expressions_{model_, usage_};
  std::vector<std::pair<Place, Place>> assignments_;
  std::map<const model::Item*, Place> timers_;
};

}  // namespace

Usage usageOf(const model::Model& model, std::span<const model::Saga* const> sagas) {
  SagaUsage usage{model};
  for (const model::Saga* saga : sagas) usage.add(*saga);
  return usage.finish();
}

}  // namespace skald::verify
