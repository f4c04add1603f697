#include "runtime/core/migration/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "runtime/core/migration/conversion.hpp"
#include "runtime/core/mix.hpp"

namespace skald {
namespace {

/// A handler, timer or other piece of code. Pieces of two versions with the same head are compared.
struct Piece {
  Change::Area area = Change::Area::Transitions;
  std::string head;
  std::string time;
  std::string effect;
  std::uint64_t digest = 0;

  [[nodiscard]] std::string text() const { return time + (time.empty() || effect.empty() ? "" : ", ") + effect; }
};

/// Describes one version's code, under the names that the new version has for things.
class PieceLister {
 public:
  PieceLister(const Program& program, CodeNames names) : program_{program}, names_{std::move(names)} {}

  [[nodiscard]] std::vector<Piece> of(StateId id) const {
    const State& state = program_.states[id];
    std::vector<Piece> pieces;
    if (id == rootState) addSagaLevel(pieces);
    if (state.entry) pieces.push_back(piece("entry", state.entry));
    if (state.exit) pieces.push_back(piece("exit", state.exit));
    for (const Item& item : state.items) pieces.push_back(piece(headOf(item), item.body, item.guard));
    constexpr std::array timerWords{"after", "at", "every"};
    for (const Timer& timer : state.timers) {
      pieces.push_back(timed(timerWords.at(static_cast<std::size_t>(timer.kind)), timer.when, timer.body));
    }
    for (const Deadline& deadline : program_.deadlines) {
      if (deadline.state != id) continue;
      Piece& added = pieces.emplace_back(timed("deadline " + deadline.name, deadline.when, deadline.body));
      for (const StateId until : deadline.until) added.time += fmt::format(" until {}", names_.state(until));
    }
    return pieces;
  }

 private:
  void addSagaLevel(std::vector<Piece>& pieces) const {
    for (const Item& start : program_.starts)
      pieces.push_back(piece("start " + headOf(start), start.body, start.guard));
    for (const Invariant& invariant : program_.invariants) {
      pieces.push_back(piece(fmt::format("invariant \"{}\"", invariant.text), invariant.holds));
    }
  }

  [[nodiscard]] std::string headOf(const Item& item) const {
    constexpr std::array words{"on",       "on all",  "defer",      "ignore", "reject",
                               "on fault", "on done", "on settled", "when"};
    std::string head = words.at(static_cast<std::size_t>(item.kind));
    const char* separator = " ";
    for (const MessageId message : item.messages)
      head += std::exchange(separator, ", ") + program_.messages[message].name;
    return item.guard && item.kind != ItemKind::When ? head + " if …" : head;
  }

  [[nodiscard]] Piece piece(std::string head, std::optional<FunctionId> body,
                            std::optional<FunctionId> guard = {}) const {
    Piece made{.head = std::move(head)};
    for (const auto code : {body, guard})
      made.digest = mix(made.digest, code ? digestOfCode(program_, *code, names_) : 0);
    if (!body) return made;
    const CodeOutline outline = outlineCode(program_, {*body});
    std::set<std::string> effects;
    for (const SiteId site : outline.calls)
      effects.insert("call " + program_.messages[program_.sites[site].command].name);
    for (const StateId state : outline.gotos) effects.insert(fmt::format("goto {}", names_.state(state)));
    for (const RollbackId move : outline.rollbacks) {
      effects.insert(fmt::format("compensate to {}", names_.state(program_.rollbacks[move].target)));
    }
    made.effect = fmt::to_string(fmt::join(effects, ", "));
    return made;
  }

  [[nodiscard]] Piece timed(std::string head, FunctionId when, std::optional<FunctionId> body) const {
    Piece made = piece(std::move(head), body, when);
    made.area = Change::Area::Timeouts;
    const std::vector<Instruction>& code = program_.functions[when].code;
    const Value time = code.size() == 2 && code[0].op == Op::Constant ? program_.constants[code[0].b] : Value{};
    made.time = time.kind() == Kind::Duration    ? formatDuration(time.asDuration())
                : time.kind() == Kind::Timestamp ? formatInstant(time.asTimestamp())
                                                 : "a computed time";
    return made;
  }

  const Program& program_;
  CodeNames names_;
};

class ChangeLister {
 public:
  explicit ChangeLister(const MigrationPlan& plan) : plan_{plan}, from_{plan.from}, to_{plan.to} {}

  std::vector<Change> list() {
    compareStates();
    compareData();
    std::ranges::move(listContractChanges(from_, to_), std::back_inserter(changes_));
    std::vector<Change> ordered;
    for (std::uint8_t area = 0; area <= static_cast<std::uint8_t>(Change::Area::Messages); ++area) {
      std::ranges::copy_if(changes_, std::back_inserter(ordered),
                           [&](const Change& change) { return change.area == Change::Area{area}; });
    }
    return ordered;
  }

 private:
  using enum Change::Area;
  using enum Change::Kind;

  /// Its namesake, else the new state that it is mapped to.
  [[nodiscard]] std::optional<StateId> heirOf(StateId state) const {
    if (state == rootState) return rootState;
    if (const auto namesake = stateNamed(to_, from_.states[state].name)) return namesake;
    const auto& target = plan_.targets[state.index];
    if (!target || stateNamed(from_, to_.states[target->state].name)) return std::nullopt;
    return target->state;
  }

  [[nodiscard]] std::optional<SlotId> heirOf(SlotId slot) const {
    const std::string& name = from_.slots[slot].name;
    if (const auto namesake = slotNamed(to_, name); namesake || plan_.block == nullptr) return namesake;
    const auto read = std::ranges::find(plan_.block->reads, name, &OldField::name);
    return read == plan_.block->reads.end() || read->copies.empty() ? std::nullopt
                                                                    : std::optional{read->copies.front()};
  }

  static std::string describeState(const Program& program, const State& state) {
    constexpr std::array kinds{"a state", "a manual state", "a success state", "a failure state"};
    const std::string kind = kinds.at(static_cast<std::size_t>(state.kind));
    return state.parent == rootState ? kind : fmt::format("{} inside {}", kind, program.states[state.parent].name);
  }

  void compareStates() {
    const auto nameOf = [this](const auto& oldRows, const auto& newRows) {
      return [this, &oldRows, &newRows](auto id) -> std::string_view {
        const auto heir = this->heirOf(id);
        return heir ? newRows[*heir].name : oldRows[id].name;
      };
    };
    const PieceLister before{from_, {nameOf(from_.states, to_.states), nameOf(from_.slots, to_.slots)}};
    const PieceLister after{to_, ownNames(to_)};
    std::set<StateId> continued;
    for (const State& state : from_.states) {
      const auto id = heirOf(from_.states.idOf(state));
      if (!id) {
        changes_.push_back({States, Removed, state.name});
        continue;
      }
      continued.insert(*id);
      const State& heir = to_.states[*id];
      if (heir.name != state.name) changes_.push_back({States, Changed, state.name, "is now " + heir.name});
      if (heir.kind != state.kind || heirOf(state.parent) != heir.parent) {
        changes_.push_back({States, Changed, heir.name, "is now " + describeState(to_, heir)});
      }
      comparePieces(heir.name, before.of(from_.states.idOf(state)), after.of(*id));
    }
    for (const State& state : to_.states) {
      if (continued.contains(to_.states.idOf(state))) continue;
      const bool isPlain = state.kind == StateKind::Normal && state.parent == rootState;
      changes_.push_back({States, Added, state.name, isPlain ? "" : describeState(to_, state)});
      comparePieces(state.name, {}, after.of(to_.states.idOf(state)));
    }
  }

  void comparePieces(const std::string& state, std::vector<Piece> before, const std::vector<Piece>& after) {
    const auto report = [&](Change::Kind kind, const Piece& piece, std::string detail) {
      changes_.push_back({piece.area, kind, fmt::format("{}: {}", state, piece.head), std::move(detail)});
    };
    for (const Piece& piece : after) {
      const auto earlier = std::ranges::find(before, piece.head, &Piece::head);
      if (earlier == before.end()) {
        report(Added, piece, piece.text());
        continue;
      }
      if (earlier->text() != piece.text()) {
        const bool onlyTime = earlier->effect == piece.effect;
        const auto shown = [&](const Piece& one) {
          return onlyTime ? one.time : one.text().empty() ? "stay" : one.text();
        };
        report(Changed, piece, fmt::format("{} (was {})", shown(piece), shown(*earlier)));
      } else if (earlier->digest != piece.digest) {
        report(Changed, piece, "its code differs");
      }
      before.erase(earlier);
    }
    for (const Piece& piece : before) report(Removed, piece, piece.text());
  }

  static std::string describeSlot(const Program& program, const Slot& slot) {
    constexpr std::array lookups{"", " unique", " indexed"};
    return program.types[slot.type].name + lookups.at(static_cast<std::size_t>(slot.lookup));
  }

  void compareData() {
    std::set<SlotId> continued;
    for (const Slot& slot : from_.slots) {
      const auto id = heirOf(from_.slots.idOf(slot));
      const std::string was = describeSlot(from_, slot);
      if (!id) {
        changes_.push_back({Data, Removed, slot.name, was});
        continue;
      }
      continued.insert(*id);
      const Slot& heir = to_.slots[*id];
      if (heir.name != slot.name) changes_.push_back({Data, Changed, slot.name, "is now " + heir.name});
      if (const std::string is = describeSlot(to_, heir); is != was) {
        changes_.push_back({Data, Changed, heir.name, fmt::format("{} (was {})", is, was)});
      } else if (auto reason = misfit({from_, slot.type}, {to_, heir.type}, Fit::Identical)) {
        changes_.push_back({Data, Changed, heir.name, std::move(*reason)});
      }
    }
    for (const Slot& slot : to_.slots) {
      if (!continued.contains(to_.slots.idOf(slot)))
        changes_.push_back({Data, Added, slot.name, describeSlot(to_, slot)});
    }
  }

  const MigrationPlan& plan_;
  const Program& from_;
  const Program& to_;
  std::vector<Change> changes_;
};

}  // namespace

std::vector<Change> listChanges(const MigrationPlan& plan) { return ChangeLister{plan}.list(); }

}  // namespace skald
