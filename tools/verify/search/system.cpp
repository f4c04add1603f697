#include "tools/verify/search/system.hpp"

#include <algorithm>

#include "compiler/lower/inspect.hpp"
#include "tools/verify/search/saga_usage.hpp"

namespace skald::verify {
namespace {

/// A counter is followed past the constants that it is compared with, up to this one.
constexpr std::int64_t largestCount = 20;

Usage usageIn(const model::Model& model, const Cast& cast) {
  std::vector<const model::Saga*> sagas;
  for (const Member& member : cast.all()) sagas.push_back(member.plan->saga);
  return usageOf(model, sagas);
}

std::optional<std::vector<std::uint32_t>> pathOf(const model::Model& model, model::ExprId id) {
  const auto& node = model.exprs[id].node;
  if (std::holds_alternative<model::ReadLocal>(node)) return std::vector<std::uint32_t>{};
  if (const auto* convert = std::get_if<model::Convert>(&node);
      convert && convert->conversion != model::Conversion::ToText) {
    return pathOf(model, convert->operand);
  }
  const auto* read = std::get_if<model::ReadField>(&node);
  auto path = read != nullptr ? pathOf(model, read->record) : std::nullopt;
  if (path) path->push_back(read->field);
  return path;
}

bool mentions(const std::vector<Item>& items, MessageId message) {
  return std::ranges::any_of(items, [&](const Item& item) {
    return item.kind != ItemKind::Fault && std::ranges::count(item.messages, message) > 0;
  });
}

}  // namespace

System::System(const compiler::Compilation& compilation, const Cast& cast, const Bounds& bounds)
    : model_{compilation.model},
      bounds_{bounds},
      usage_{usageIn(model_, cast)},
      actors_{usage_},
      timingMatters_{cast.members.size() > 1 || usage_.matters(Usage::clock)},
      mostRounds_{std::max(bounds.rounds, bounds.items)} {
  std::vector<ProgramPointer> programs;
  Names internal;
  for (const Member& member : cast.all()) {
    programs.push_back(member.program);
    internal.merge(messagesFrom(model_, *member.plan->saga));
  }
  Catalog::Standings standings;
  if (cast.migrates) {
    migratesFrom_ = cast.older.front().program.get();
    standings[migratesFrom_->saga].chosen = migratesFrom_->version;
  }
  catalog_ = Catalog::make(std::move(programs), standings).value();
  hearsFaults_ = catalog_->hears(model_.messages[model_.fault].wireName);
  for (const Member& member : cast.all()) {
    Facts& facts = facts_.emplace_back(Facts{member.program.get(), member.plan->saga, {compilation, member}});
    describeMessages(facts);
    describeSlots(facts);
    findEntrances(facts, *member.plan, internal);
    describeTimers(facts);
  }
  measureClock();
}

const Facts& System::factsOf(const Program& program) const {
  return *std::ranges::find(facts_, &program, &Facts::program);
}

bool System::follows(const Facts& facts, const CallRecord& call) const {
  const MessageFacts& command = facts.of(call.command);
  if (call.role == CallRole::Undo) return true;
  if (call.role == CallRole::Send) return !call.succeeded && !call.refused && (command.tallied || hearsFaults_);
  if (call.open) return true;
  return !call.refused && (command.tallied || command.betweenSagas || facts.program->sites[call.site].undo);
}

void System::describeMessages(Facts& facts) const {
  const Program& program = *facts.program;
  for (const MessageType& type : program.messages) {
    const MessageId id = program.messages.idOf(type);
    MessageFacts& message = facts.messages.emplace_back();
    message.betweenSagas = catalog_->hears(type.wireName);
    message.tallied = usage_.tallied.contains(type.wireName);
    const Type& shape = program.types[type.shape];
    for (const Field& field : shape.fields) {
      const std::string place = Usage::fieldName(shape.name, field.name);
      message.fieldMatters.push_back(usage_.matters(place));
      const bool correlates = usage_.kinshipOf(place).has(Kinship::Correlated);
      message.obscured = message.obscured || (usage_.isObscured(place) && !correlates);
    }
    const auto answers = [&](const MessageType& command) {
      return std::ranges::count(command.returns, id) + std::ranges::count(command.rejects, id) > 0;
    };
    if (std::ranges::any_of(program.messages, answers)) {
      message.domain.emplace(Domain::Setting{program, usage_, bounds_, true}, id);
    }
  }
  for (const MessageType& command : program.messages) {
    for (const auto* replies : {&command.returns, &command.rejects}) {
      for (const MessageId reply : *replies)
        facts.messages[reply.index].fromOutside |= !catalog_->hears(command.wireName);
    }
  }
}

void System::describeSlots(Facts& facts) {
  const Program& program = *facts.program;
  for (const Slot& slot : program.slots) {
    const SlotId id = program.slots.idOf(slot);
    const std::string place = Usage::slotName(program.saga, slot.name);
    const Kinship& kinship = usage_.kinshipOf(place);
    facts.slotMatters.push_back(usage_.matters(place));
    facts.slotIsDate.push_back(program.types[slot.type].kind == Kind::Timestamp && !usage_.mattersExactly(place));
    // Messages try the neighbours of an ordered value, so it too can creep on for ever.
    if (!usage_.matters(place) || facts.slotIsDate.back() ||
        !(usage_.accumulates(place) || kinship.has(Kinship::Ordered)))
      continue;
    Counter counter{id, slot.name, facts.source->slots[model::SlotId{id.index + 1}].initial.value_or(Value{}),
                    std::max(bounds_.rounds, bounds_.items + 1)};
    if (program.types[slot.type].kind >= Kind::List) counter.most += bounds_.items;
    for (const Value& constant : kinship.constants) {
      if (constant.kind() != Kind::Int || constant.asInt() < 0 || constant.asInt() > largestCount) continue;
      counter.most = std::max(counter.most, static_cast<std::uint32_t>(constant.asInt()) + 2);
    }
    mostRounds_ = std::max(mostRounds_, counter.most);
    facts.counters.push_back(std::move(counter));
  }
}

void System::findEntrances(Facts& facts, const compiler::Plan& plan, const Names& internal) const {
  const Program& program = *facts.program;
  for (const model::Route& route : facts.source->routes) {
    const MessageId id = plan.shapes.messages.at(route.message);
    const MessageType& type = program.messages[id];
    if (internal.contains(type.wireName) || facts.of(id).domain) continue;
    Entrance entrance{.message = id, .starts = mentions(program.starts, id), .path = pathOf(model_, route.value)};
    entrance.handled =
        std::ranges::any_of(program.states, [&](const State& state) { return mentions(state.items, id); });
    entrance.assumed = facts.assumptions.concern(type.wireName);
    if (route.slot != model::keySlot) entrance.slot = compiler::runtimeId(route.slot);
    facts.messages[id.index].domain.emplace(Domain::Setting{program, usage_, bounds_, entrance.handled}, id);
    facts.messages[id.index].fromOutside = true;
    facts.entrances.push_back(std::move(entrance));
  }
}

bool System::isIdle(const model::Saga& saga, const model::Block& block) const {
  bool idle = true;
  const auto goesUnnoticed = [&](model::MessageId message) {
    const std::string& name = model_.messages[message].wireName;
    return !catalog_->hears(name) && !usage_.tallied.contains(name);
  };
  compiler::forEachStatement(block, [&](const model::Statement& statement) {
    const auto& node = statement.node;
    if (const auto* event = std::get_if<model::Publish>(&node)) {
      idle = idle && goesUnnoticed(event->message);
    } else if (const auto* send = std::get_if<model::Send>(&node)) {
      idle = idle && goesUnnoticed(send->message) && !hearsFaults_;
    } else if (const auto* run = std::get_if<model::RunAction>(&node)) {
      idle = idle && isIdle(saga, saga.actions[run->action].body);
    } else if (const auto* assign = std::get_if<model::Assign>(&node)) {
      const auto* slot = std::get_if<model::ReadSlot>(&model_.exprs[assign->place].node);
      idle = idle && slot != nullptr && !usage_.matters(Usage::slotName(saga.name, saga.slots[slot->slot].name));
    } else {
      idle = idle && (std::holds_alternative<model::Let>(node) || std::holds_alternative<model::If>(node) ||
                      std::holds_alternative<model::For>(node));
    }
  });
  return idle;
}

void System::describeTimers(Facts& facts) {
  const model::Saga& saga = *facts.source;
  // A `when` or an invariant that reads the clock is checked at each tick.
  const bool watchesClock =
      usage_.kinshipOf(Usage::clock).has(Kinship::Compared) &&
      (!saga.invariants.empty() || std::ranges::any_of(facts.program->states, [](const State& state) {
        return std::ranges::count(state.items, ItemKind::When, &Item::kind) > 0;
      }));
  timingMatters_ = timingMatters_ || !saga.deadlines.empty();
  for (const model::State& state : saga.states) {
    std::uint32_t index = 0;
    for (const model::Item& item : state.items) {
      const auto* timer = std::get_if<model::Timer>(&item.node);
      if (timer == nullptr) continue;
      if (timer->kind == model::TimerKind::Every && !watchesClock && isIdle(saga, item.body)) {
        facts.idleTimers.emplace(compiler::runtimeId(saga.states.idOf(state)), index);
      }
      if (usage_.calendarTimers.contains(&item))
        facts.calendarTimers.emplace(compiler::runtimeId(saga.states.idOf(state)), index);
      timingMatters_ = timingMatters_ || !state.isLeaf();
      ++index;
    }
  }
}

void System::measureClock() {
  const Kinship& clock = usage_.kinshipOf(Usage::clock);
  if (!usage_.matters(Usage::clock) || !clock.has(Kinship::Compared)) return;
  Duration longest = std::chrono::days{401};
  for (const Value& constant : clock.constants) {
    if (constant.kind() == Kind::Duration) longest = std::max(longest, constant.asDuration() + std::chrono::days{1});
  }
  longestPause_ = std::min<Duration>(longest, std::chrono::days{36'500});
}

}  // namespace skald::verify
