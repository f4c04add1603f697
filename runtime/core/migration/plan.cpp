#include "runtime/core/migration/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "runtime/core/migration/conversion.hpp"
#include "runtime/core/migration/hazards.hpp"

namespace skald {
namespace {

template <class Row>
std::optional<Id<Row>> rowNamed(const Table<Row>& rows, std::string_view name, std::uint32_t first = 0) {
  const auto found = std::ranges::find(rows.begin() + std::min(first, rows.size()), rows.end(), name, &Row::name);
  return found == rows.end() ? std::nullopt : std::optional{rows.idOf(*found)};
}

StateOutline outlineState(const Program& program, StateId id) {
  const State& state = program.states[id];
  StateOutline outline{.isLeaf = id != rootState, .code = outlineCode(program, bodiesOf(program, id))};
  for (const SiteId site : outline.code.calls) {
    const MessageId command = program.sites[site].command;
    const bool isNew = outline.calls.emplace(program.messages[command].wireName).second;
    if (isNew && state.entry && alwaysCalls(program, *state.entry, command)) outline.entryCalls.insert(command);
  }
  std::vector<FunctionId> times;
  for (const Timer& timer : state.timers) {
    times.push_back(timer.when);
    outline.timers.push_back(
        {digestOfCode(program, timer.when, ownNames(program)), outlineCode(program, {timer.body}).moves()});
  }
  for (const Deadline& deadline : program.deadlines) {
    if (deadline.state == id) times.push_back(deadline.when);
  }
  outline.timeReads = outlineCode(program, times).reads;
  return outline;
}

std::vector<StateOutline> outlineStates(const Program& program) {
  std::vector<StateOutline> outlines;
  for (const State& state : program.states) {
    outlines.push_back(outlineState(program, program.states.idOf(state)));
    outlines[state.parent.index].isLeaf = false;
  }
  return outlines;
}

/// A state goes where it is mapped, else to its namesake, else to the leaf that a state around it is mapped to.
std::vector<std::optional<MigrationPlan::Target>> targetsOf(const MigrationPlan& plan) {
  std::map<std::string_view, MigrationPlan::Target> named;
  for (std::uint32_t index = 1; index < plan.to.states.size(); ++index) {
    named[plan.to.states[StateId{index}].name] = {StateId{index}};
  }
  if (plan.block != nullptr) {
    for (const StateMapping& mapping : plan.block->states) named[mapping.from] = {mapping.to, mapping.enter};
  }
  std::vector<std::optional<MigrationPlan::Target>> targets{MigrationPlan::Target{rootState}};
  for (std::uint32_t index = 1; index < plan.from.states.size(); ++index) {
    const State& state = plan.from.states[StateId{index}];
    const auto own = named.find(state.name);
    const auto outer = targets[state.parent.index];
    const bool inherits = outer && plan.newStates[outer->state.index].isLeaf;
    targets.push_back(own != named.end() ? own->second : inherits ? outer : std::nullopt);
  }
  return targets;
}

std::optional<MigrationPlan::Carry> carryInto(const MigrationPlan& plan, const Slot& slot) {
  const auto source = slotNamed(plan.from, slot.name);
  if (!source || (plan.block != nullptr && std::ranges::count(plan.block->dropped, slot.name) > 0)) return std::nullopt;
  const TypeIn before{plan.from, plan.from.slots[*source].type};
  const TypeIn after{plan.to, slot.type};
  if (misfit(before, after, Fit::Lossless)) return std::nullopt;
  return MigrationPlan::Carry{*source, misfit(before, after, Fit::Identical).has_value()};
}

std::multiset<std::string_view> wireNamesIn(const Program& program, const Item& item) {
  std::multiset<std::string_view> names;
  for (const MessageId message : item.messages) names.emplace(program.messages[message].wireName);
  return names;
}

}  // namespace

MigrationPlan::MigrationPlan(const Program& older, const Program& newer)
    : from{older},
      to{newer},
      block{blockFrom(older, newer)},
      oldStates{outlineStates(older)},
      newStates{outlineStates(newer)} {
  targets = targetsOf(*this);
  for (const Slot& slot : to.slots) carries.push_back(carryInto(*this, slot));
  for (const Deadline& deadline : from.deadlines) {
    const auto heir = deadlineNamed(to, deadline.name);
    sameDeadlines.push_back(heir && digestOfCode(from, deadline.when, ownNames(from)) ==
                                        digestOfCode(to, to.deadlines[*heir].when, ownNames(to)));
  }
  hazards = findHazards(*this);
}

std::optional<std::size_t> MigrationPlan::forerunnerOf(StateId heir, std::span<const StateId> oldChain) const {
  for (std::size_t position = oldChain.size(); position-- > 0;) {
    const std::optional<Target>& target = targets[oldChain[position].index];
    if (target && target->state == heir) return position;
  }
  return std::nullopt;
}

std::vector<StateId> MigrationPlan::keptStates(StateId oldLeaf) const {
  const Target& target = *targets[oldLeaf.index];
  std::vector<StateId> kept = chainTo(to, target.state);
  if (!target.enter) return kept;
  kept.pop_back();
  const std::vector<StateId> oldChain = chainTo(from, oldLeaf);
  kept.erase(std::ranges::find_if(kept, [&](StateId state) { return !forerunnerOf(state, oldChain); }), kept.end());
  return kept;
}

std::optional<std::size_t> MigrationPlan::newOwner(StateId owner, std::string_view command,
                                                   std::span<const StateId> kept) const {
  std::optional<std::size_t> innermost;
  for (std::size_t position = 0; position < kept.size(); ++position) {
    if (!newStates[kept[position].index].calls.contains(command)) continue;
    if (forerunnerOf(kept[position], {&owner, 1})) return position;
    innermost = position;
  }
  return innermost;
}

std::optional<std::pair<std::size_t, std::uint32_t>> MigrationPlan::newJoin(const Item& join,
                                                                            std::span<const StateId> kept) const {
  const auto joined = wireNamesIn(from, join);
  for (std::size_t position = kept.size(); position-- > 0;) {
    const std::vector<Item>& items = to.states[kept[position]].items;
    for (std::uint32_t index = 0; index < items.size(); ++index) {
      if (items[index].kind == ItemKind::Join && std::ranges::includes(wireNamesIn(to, items[index]), joined)) {
        return std::pair{position, index};
      }
    }
  }
  return std::nullopt;
}

std::set<SlotId> MigrationPlan::neededAt(StateId newLeaf, std::span<const StateId> kept) const {
  std::set<SlotId> needed;
  const auto& rows = to.states[newLeaf].situation.needs;
  const std::size_t row = kept.size() - static_cast<std::size_t>(std::ranges::count(kept, rootState));
  if (row < rows.size()) needed.insert(rows[row].begin(), rows[row].end());
  for (const StateId state : kept) {
    needed.insert(newStates[state.index].timeReads.begin(), newStates[state.index].timeReads.end());
  }
  return needed;
}

Problem MigrationPlan::refusal() const {
  constexpr std::size_t mostListed = 20;
  std::string text = fmt::format(
      "instances of {} cannot safely migrate from version {} to {} ({}):", to.saga, from.version, to.version,
      block != nullptr ? to.describe(block->place) : fmt::format("it has no `migrate from {}` block", from.version));
  for (const Hazard& hazard : std::span{hazards}.first(std::min(hazards.size(), mostListed))) {
    text += fmt::format(" {}: {}.", hazard.message, hazard.help);
  }
  return {"unsafe_migration", text + " See `skald diff`"};
}

const Migration* blockFrom(const Program& older, const Program& newer) {
  const auto found = std::ranges::find(newer.migrations, older.version, &Migration::from);
  return found == newer.migrations.end() ? nullptr : &*found;
}

std::optional<SlotId> slotNamed(const Program& program, std::string_view name) { return rowNamed(program.slots, name); }

std::optional<StateId> stateNamed(const Program& program, std::string_view name) {
  return rowNamed(program.states, name, rootState.index + 1);
}

std::optional<DeadlineId> deadlineNamed(const Program& program, std::string_view name) {
  return rowNamed(program.deadlines, name);
}

}  // namespace skald
