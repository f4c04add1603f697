#include "compiler/lower/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "compiler/flow/situations.hpp"
#include "compiler/lower/routine_planner.hpp"

namespace skald::compiler {
namespace {

StateKind runtimeKind(model::StateKind kind) {
  if (kind == model::StateKind::Manual) return StateKind::Manual;
  if (kind == model::StateKind::Success) return StateKind::Success;
  return kind == model::StateKind::Failure ? StateKind::Failure : StateKind::Normal;
}

TimerKind runtimeKind(model::TimerKind kind) {
  if (kind == model::TimerKind::After) return TimerKind::After;
  return kind == model::TimerKind::At ? TimerKind::At : TimerKind::Every;
}

Lookup runtimeKind(model::Lookup lookup) {
  if (lookup == model::Lookup::Unique) return Lookup::Unique;
  return lookup == model::Lookup::Indexed ? Lookup::Indexed : Lookup::None;
}

Missing runtimeKind(model::Missing missing) {
  if (missing == model::Missing::Defer) return Missing::Defer;
  return missing == model::Missing::Ignore ? Missing::Ignore : Missing::Reject;
}

Parameter parameterFor(const std::optional<model::LocalId>& binding) {
  return binding ? Parameter{*binding} : Parameter{};
}

/// An item before its guard and body have functions.
struct ItemHead {
  ItemKind kind = ItemKind::Handle;
  std::string name;
  std::vector<Parameter> parameters;
  std::vector<model::MessageId> messages;
};

ItemHead singleMessageHead(ItemKind kind, std::string name, const std::vector<model::Trigger>& triggers) {
  ItemHead head{kind, std::move(name), {parameterFor(triggers.front().binding), model::ContextValue::Request}};
  for (const model::Trigger& trigger : triggers) head.messages.push_back(trigger.message);
  return head;
}

struct HeadOfItem {
  ItemHead operator()(const model::OnMessage& item) const {
    return singleMessageHead(ItemKind::Handle, "on", item.triggers);
  }
  ItemHead operator()(const model::Dispose& item) const {
    if (item.disposal == model::Disposal::Defer) return singleMessageHead(ItemKind::Defer, "defer", item.triggers);
    if (item.disposal == model::Disposal::Ignore) return singleMessageHead(ItemKind::Ignore, "ignore", item.triggers);
    return singleMessageHead(ItemKind::Reject, "reject", item.triggers);
  }
  ItemHead operator()(const model::OnAll& item) const {
    ItemHead head{ItemKind::Join, "on all"};
    for (const model::Trigger& trigger : item.triggers) {
      head.parameters.push_back(parameterFor(trigger.binding));
      head.messages.push_back(trigger.message);
    }
    return head;
  }
  ItemHead operator()(const model::OnFault& item) const {
    ItemHead head{ItemKind::Fault, "on fault", {parameterFor(item.binding), model::ContextValue::Request}};
    for (const auto& command : item.commands) head.messages.push_back(command.id);
    return head;
  }
  ItemHead operator()(const model::OnDone& /*item*/) const { return {ItemKind::Done, "on done"}; }
  ItemHead operator()(const model::OnSettled& /*item*/) const { return {ItemKind::Settled, "on settled"}; }
  ItemHead operator()(const model::When& /*item*/) const { return {ItemKind::When, "when"}; }
  ItemHead operator()(const model::Timer& /*item*/) const { return {}; }
};

class SagaPlanner {
 public:
  SagaPlanner(const Compilation& compilation, Plan& plan)
      : model_{compilation.model},
        saga_{*plan.saga},
        program_{plan.program},
        shapes_{compilation, plan.program, plan.shapes},
        routines_{compilation, plan, shapes_},
        commandIds_(model_.messages.size()) {}

  void run() {
    program_.saga = saga_.name;
    program_.version = saga_.version;
    program_.fingerprint = saga_.fingerprint;
    planData();
    for (const model::Start& start : saga_.starts) {
      const ItemHead head = singleMessageHead(ItemKind::Handle, "start on", {start.trigger});
      program_.starts.push_back(planItem(saga_.name, head, start.span, start.guard, start.body));
    }
    for (const model::State& state : saga_.states) program_.states.add(planState(state));
    for (const model::Deadline& deadline : saga_.deadlines) program_.deadlines.add(planDeadline(deadline));
    for (const model::Invariant& invariant : saga_.invariants) {
      program_.invariants.push_back({invariant.text,
                                     routines_.add({"invariant", invariant.span, {}, invariant.condition}),
                                     routines_.place(invariant.span)});
    }
    planRoutes();
    const FlowFindings findings = findSituations(model_, saga_);
    for (State& state : program_.states)
      state.situation = planSituation(findings.states[program_.states.idOf(state).index]);
    for (std::size_t index = 0; index < saga_.migrations.size(); ++index) {
      program_.migrations.push_back(planMigration(saga_.migrations[index], findings.migrations[index]));
    }
  }

 private:
  void planData() {
    program_.keyName = saga_.slots[model::keySlot].name;
    program_.keyType = shapes_.type(saga_.slots[model::keySlot].type);
    program_.reusable = saga_.reusableKey;
    for (const model::Slot& slot : saga_.slots) {
      if (saga_.slots.idOf(slot) == model::keySlot) continue;
      program_.slots.add({slot.name, shapes_.type(slot.type), runtimeKind(slot.lookup)});
    }
    program_.initialise = routines_.add({"data", saga_.span, {}, Routine::Initialise{}});
  }

  std::optional<FunctionId> planBlock(std::string name, Span span, const model::Block& block) {
    if (block.empty()) return std::nullopt;
    return routines_.add({std::move(name), span, {}, &block});
  }

  State planState(const model::State& source) {
    State state{.name = source.name,
                .parent = runtimeId(source.parent.value_or(model::rootState)),
                .kind = runtimeKind(source.kind),
                .entry = planBlock(source.name + " entry", source.span, source.entry),
                .exit = planBlock(source.name + " exit", source.span, source.exit),
                .place = routines_.place(source.span)};
    for (const model::Item& item : source.items) {
      if (const auto* timer = std::get_if<model::Timer>(&item.node)) {
        state.timers.push_back(
            {runtimeKind(timer->kind), routines_.add({source.name + " timer", item.span, {}, timer->time}),
             routines_.add({source.name + " timeout", item.span, {}, &item.body}), routines_.place(item.span)});
        continue;
      }
      const auto* when = std::get_if<model::When>(&item.node);
      const std::optional<model::ExprId> guard = when != nullptr ? when->condition : item.guard;
      state.items.push_back(planItem(source.name, std::visit(HeadOfItem{}, item.node), item.span, guard, item.body));
    }
    return state;
  }

  Item planItem(const std::string& owner, const ItemHead& head, Span span, std::optional<model::ExprId> guard,
                const model::Block& body) {
    Item item{.kind = head.kind, .place = routines_.place(span)};
    std::string name = fmt::format("{} {}", owner, head.name);
    for (const model::MessageId message : head.messages) {
      item.messages.push_back(shapes_.message(message));
      name += " " + model_.messages[message].name;
    }
    if (guard) item.guard = routines_.add({name + " guard", span, head.parameters, *guard});
    if (head.kind != ItemKind::Defer && head.kind != ItemKind::Ignore && head.kind != ItemKind::Reject) {
      item.body = routines_.add({name, span, head.parameters, &body});
    }
    return item;
  }

  Deadline planDeadline(const model::Deadline& source) {
    Deadline deadline{.name = source.name,
                      .state = runtimeId(source.owner),
                      .when = routines_.add({"deadline " + source.name, source.span, {}, source.time}),
                      .body = planBlock("breach " + source.name, source.span, source.body),
                      .place = routines_.place(source.span)};
    for (const auto& state : source.until) deadline.until.push_back(runtimeId(state.id));
    return deadline;
  }

  void planRoutes() {
    std::vector<model::Route> routes = saga_.routes;
    std::ranges::sort(routes, {}, [&](const model::Route& route) -> const std::string& {
      return model_.messages[route.message].wireName;
    });
    for (const model::Route& source : routes) {
      const std::string name = "correlate " + model_.messages[source.message].name;
      Route route{.message = shapes_.message(source.message),
                  .value = routines_.add({name, source.span, {source.binding}, source.value}),
                  .missing = runtimeKind(source.missing),
                  .patience = source.deferFor};
      if (source.slot != model::keySlot) route.slot = runtimeId(source.slot);
      program_.routes.push_back(route);
    }
  }

  static std::vector<SlotId> slotsOf(const auto& sources) {
    std::vector<SlotId> slots;
    slots.reserve(sources.size());
    for (const model::SlotId slot : sources) slots.push_back(runtimeId(slot));
    return slots;
  }

  std::vector<MessageId> commandsOf(const std::vector<model::MessageId>& sources) {
    std::vector<MessageId> commands;
    commands.reserve(sources.size());
    for (const model::MessageId command : sources) {
      std::optional<MessageId>& known = commandIds_[command.index];
      if (!known) known = shapes_.message(command);
      commands.push_back(*known);
    }
    if (!std::ranges::is_sorted(commands)) std::ranges::sort(commands);
    commands.erase(std::ranges::unique(commands).begin(), commands.end());
    return commands;
  }

  Situation planSituation(const FlowFindings::Leaf& found) {
    Situation known{found.waits, slotsOf(found.unassigned), commandsOf(found.awaits), commandsOf(found.undoes),
                    commandsOf(found.owes)};
    for (const auto& row : found.needs) known.needs.push_back(slotsOf(row));
    return known;
  }

  /// The fields that the block's own lines copy it to, unless it is also used in some other way.
  [[nodiscard]] std::vector<SlotId> copiesOf(const model::OldField& field, const model::Block& body) const {
    std::vector<SlotId> copies;
    for (const model::Statement& statement : body) {
      const auto* assign = std::get_if<model::Assign>(&statement.node);
      if (assign == nullptr || assign->op) continue;
      const auto* place = std::get_if<model::ReadSlot>(&model_.exprs[assign->place].node);
      const auto* value = std::get_if<model::ReadLocal>(&model_.exprs[assign->value].node);
      if (place != nullptr && value != nullptr && value->local == field.local) copies.push_back(runtimeId(place->slot));
    }
    if (copies.size() != field.uses) copies.clear();
    return copies;
  }

  Migration planMigration(const model::Migration& source, const FlowFindings::Block& found) {
    Migration block{.from = source.from,
                    .dropped = source.dropped,
                    .assigns = slotsOf(found.assigns),
                    .needs = slotsOf(found.needs),
                    .place = routines_.place(source.span)};
    for (const model::StateMapping& mapping : source.states) {
      block.states.push_back({mapping.from, runtimeId(mapping.to.id), mapping.enter});
    }
    std::vector<Parameter> parameters;
    for (const model::OldField& field : source.reads) {
      const model::Local& local = model_.locals[field.local];
      block.reads.push_back({local.name, shapes_.type(local.type), copiesOf(field, source.body)});
      parameters.emplace_back(field.local);
    }
    block.body =
        routines_.add({fmt::format("migrate from {}", source.from), source.span, std::move(parameters), &source.body});
    return block;
  }

  const model::Model& model_;
  const model::Saga& saga_;
  Program& program_;
  ShapeCollector shapes_;
  RoutinePlanner routines_;
  /// By the model's id. Each state lists every undo registered before it, which is too many lookups for a map.
  std::vector<std::optional<MessageId>> commandIds_;
};

}  // namespace

Plan planSaga(const Compilation& compilation, const model::Saga& saga) {
  Plan plan{.saga = &saga};
  SagaPlanner{compilation, plan}.run();
  return plan;
}

}  // namespace skald::compiler
