#include <fmt/format.h>

#include <algorithm>

#include "runtime/core/migration/comparison.hpp"
#include "runtime/core/migration/conversion.hpp"

namespace skald {
namespace {

std::set<std::string_view> messagesNamedIn(const Program& program, const State& state) {
  std::set<std::string_view> names;
  for (const Item& item : state.items) {
    for (const MessageId message : item.messages) names.insert(program.messages[message].wireName);
  }
  return names;
}

std::string plainValueOf(const Type& type) {
  switch (type.kind) {
    case Kind::Bool: return "false";
    case Kind::Int:
    case Kind::Decimal: return "0";
    case Kind::String: return "\"\"";
    case Kind::Uuid: return "newId()";
    case Kind::Timestamp: return "now";
    case Kind::Duration: return "0s";
    case Kind::Json: return "\"null\"";
    case Kind::Enum: return type.fields.empty() ? "" : fmt::format("{}.{}", type.name, type.fields.front().name);
    default: return type.name + " { }";
  }
}

class Proposer {
 public:
  explicit Proposer(const MigrationPlan& plan) : plan_{plan}, from_{plan.from}, to_{plan.to} {}

  std::string propose() {
    for (const State& state : from_.states) {
      const StateId id = from_.states.idOf(state);
      if (plan_.oldStates[id.index].isLeaf && state.situation.waits && !state.isFinal()) mapState(id);
    }
    for (const Slot& slot : from_.slots) mapField(slot);
    const std::set<SlotId> defaulted = outlineCode(to_, {to_.initialise}).writes;
    for (const SlotId slot : needed_) {
      const Type& type = to_.types[to_.slots[slot].type];
      if (assigned_.contains(slot) || defaulted.contains(slot) || type.optional || plan_.carries[slot.index]) continue;
      lines_.push_back(fmt::format("{} = {}  // choose a value", to_.slots[slot].name, plainValueOf(type)));
    }
    if (lines_.empty()) return fmt::format("migrate from {} {{ }}", from_.version);
    return fmt::format("migrate from {} {{\n  {}\n}}", from_.version, fmt::join(lines_, "\n  "));
  }

 private:
  [[nodiscard]] bool canWaitIn(StateId state) const {
    return plan_.newStates[state.index].isLeaf && !to_.states[state].isFinal() && to_.states[state].situation.waits;
  }

  /// The new leaf that makes the same calls and names the most of the same messages.
  [[nodiscard]] std::optional<StateId> lookalikeOf(StateId old) const {
    const auto& calls = plan_.oldStates[old.index].calls;
    const auto named = messagesNamedIn(from_, from_.states[old]);
    std::optional<StateId> best;
    std::size_t bestScore = 0;
    for (const State& state : to_.states) {
      const StateId id = to_.states.idOf(state);
      if (!canWaitIn(id) || plan_.newStates[id.index].calls != calls) continue;
      std::size_t score = calls.size() + (state.name == from_.states[old].name ? named.size() + 1 : 0);
      for (const std::string_view name : messagesNamedIn(to_, state)) score += named.count(name);
      if (score <= bestScore) continue;
      bestScore = score;
      best = id;
    }
    return best;
  }

  /// Its namesake, else the first state that it leads on to and that is still there.
  [[nodiscard]] std::optional<StateId> placeToEnter(StateId old) const {
    std::vector<StateId> candidates{old};
    std::ranges::copy(plan_.oldStates[old.index].code.gotos, std::back_inserter(candidates));
    for (const StateId candidate : candidates) {
      const auto& target = plan_.targets[candidate.index];
      if (target && plan_.newStates[target->state.index].isLeaf) return target->state;
    }
    return std::nullopt;
  }

  void mapState(StateId old) {
    const std::string& name = from_.states[old].name;
    const auto& own = plan_.targets[old.index];
    const bool isSafe = own && std::ranges::count(plan_.hazards, name, &Hazard::subject) == 0;
    const auto lookalike = isSafe ? own->state : lookalikeOf(old);
    const auto target = lookalike ? lookalike : placeToEnter(old);
    if (!target) return lines_.push_back(fmt::format("// {} -> enter ...  choose a state", name));
    const std::string& heir = to_.states[*target].name;
    if (!lookalike) lines_.push_back(fmt::format("{} -> enter {}  // a guess; it abandons open calls", name, heir));
    if (lookalike && heir != name) lines_.push_back(fmt::format("{} -> {}", name, heir));
    needed_.merge(plan_.neededAt(*target, lookalike ? chainTo(to_, *target) : std::vector{rootState}));
  }

  void mapField(const Slot& old) {
    const auto namesake = slotNamed(to_, old.name);
    if (namesake && plan_.carries[namesake->index]) return;
    for (const Slot& slot : to_.slots) {
      const SlotId id = to_.slots.idOf(slot);
      const bool isCandidate = namesake ? id == *namesake : !slotNamed(from_, slot.name) && !assigned_.contains(id);
      if (!isCandidate || misfit({from_, old.type}, {to_, slot.type}, Fit::Narrowing)) continue;
      assigned_.insert(id);
      return lines_.push_back(fmt::format("{} = old.{}", slot.name, old.name));
    }
    lines_.push_back(fmt::format("drop {}  // its value is lost", old.name));
  }

  const MigrationPlan& plan_;
  const Program& from_;
  const Program& to_;
  std::vector<std::string> lines_;
  std::set<SlotId> needed_;
  std::set<SlotId> assigned_;
};

}  // namespace

std::string proposeBlock(const MigrationPlan& plan) { return Proposer{plan}.propose(); }

}  // namespace skald
