#include "runtime/core/migration/hazards.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/core/migration/conversion.hpp"

namespace skald {
namespace {

bool lists(const auto& items, const auto& wanted) { return std::ranges::count(items, wanted) > 0; }

bool anyItem(const Program& program, const auto& holds) {
  return std::ranges::any_of(program.states,
                             [&](const State& state) { return std::ranges::any_of(state.items, holds); });
}

class HazardFinder {
 public:
  explicit HazardFinder(const MigrationPlan& plan)
      : plan_{plan}, from_{plan.from}, to_{plan.to}, block_{plan.block != nullptr ? *plan.block : noBlock_} {
    for (const Instruction& instruction : to_.functions[to_.initialise].code) {
      if (instruction.op == Op::StoreSlot) defaulted_.emplace(instruction.a);
    }
  }

  std::vector<Hazard> find() {
    checkNames();
    for (const OldField& field : block_.reads) checkRead(field);
    for (const Slot& slot : from_.slots) checkOldField(slot);
    for (const State& state : from_.states) {
      leaf_ = from_.states.idOf(state);
      if (plan_.oldStates[leaf_.index].isLeaf && state.situation.waits) checkLeaf();
    }
    return std::move(hazards_);
  }

 private:
  /// `topic` keeps one mistake from being reported for every state.
  void report(const std::string& topic, const std::string& subject, std::string message, std::string help) {
    if (topics_.emplace(topic, subject).second) hazards_.push_back({subject, std::move(message), std::move(help)});
  }
  [[nodiscard]] const std::string& oldName() const { return from_.states[leaf_].name; }
  [[nodiscard]] const std::string& newName() const { return to_.states[target_.state].name; }
  [[nodiscard]] const Situation& known() const { return from_.states[leaf_].situation; }
  [[nodiscard]] std::string enterAdvice() const { return fmt::format("write `{} -> enter {}`", oldName(), newName()); }
  [[nodiscard]] std::optional<MessageId> heirOf(MessageId message) const {
    return to_.messageNamed(from_.messages[message].wireName);
  }

  // Fields.

  void checkNames() {
    const auto unknown = [&](const std::string& name, std::string_view what) {
      report("name", name, fmt::format("version {} has no {} `{}`", from_.version, what, name), "correct or remove it");
    };
    for (const StateMapping& mapping : block_.states) {
      if (!stateNamed(from_, mapping.from)) unknown(mapping.from, "state");
    }
    for (const OldField& field : block_.reads) {
      if (!slotNamed(from_, field.name) && field.name != from_.keyName) unknown(field.name, "field");
    }
    for (const std::string& name : block_.dropped) {
      if (!slotNamed(from_, name)) unknown(name, "field");
    }
  }

  void checkRead(const OldField& field) {
    const auto slot = slotNamed(from_, field.name);
    if (!slot && field.name != from_.keyName) return;
    const TypeIn actual{from_, slot ? from_.slots[*slot].type : from_.keyType};
    const TypeIn expected{to_, field.type};
    if (const auto reason = misfit(actual, expected, Fit::Narrowing)) {
      report("read", field.name,
             fmt::format("`old.{}` cannot be read as `{}`, since {}", field.name, expected->name, *reason),
             fmt::format("read it first as `let {0}: {1} = old.{0}`{2}", field.name, actual->name,
                         actual->kind >= Kind::Enum ? ", declaring its old types under names of their own" : ""));
    }
  }

  void checkOldField(const Slot& slot) {
    const auto heir = slotNamed(to_, slot.name);
    if ((heir && plan_.carries[heir->index]) || lists(block_.dropped, slot.name) ||
        std::ranges::count(block_.reads, slot.name, &OldField::name) > 0) {
      return;
    }
    const std::string reason =
        heir ? ", since " + *misfit({from_, slot.type}, {to_, to_.slots[*heir].type}, Fit::Lossless) : "";
    report("field", slot.name, fmt::format("the field `{}` has nowhere to go{}", slot.name, reason),
           fmt::format("assign `old.{0}` to a field, or write `drop {0}`", slot.name));
  }

  [[nodiscard]] bool mayBeUnassigned(std::string_view oldField) const {
    const auto slot = slotNamed(from_, oldField);
    return slot && lists(known().unassigned, *slot);
  }

  [[nodiscard]] bool hasValueBeforeBlock(SlotId slot) const {
    return defaulted_.contains(slot) || to_.types[to_.slots[slot].type].optional ||
           (plan_.carries[slot.index] && !mayBeUnassigned(to_.slots[slot].name));
  }

  [[nodiscard]] bool hasValue(SlotId slot) const {
    const bool copiesNothing = std::ranges::any_of(block_.reads, [&](const OldField& field) {
      return lists(field.copies, slot) && mayBeUnassigned(field.name) && !to_.types[field.type].optional;
    });
    if (copiesNothing) return defaulted_.contains(slot);
    return lists(block_.assigns, slot) || hasValueBeforeBlock(slot);
  }

  void reportUnassigned(SlotId slot, std::string_view reader) {
    const std::string& name = to_.slots[slot].name;
    report("unassigned", name,
           fmt::format("{} reads `{}`, which an instance from `{}` may not have been given", reader, name, oldName()),
           fmt::format("assign `{}` in the `migrate` block, or give it a default", name));
  }

  void checkData() {
    for (const OldField& field : block_.reads) {
      if (!field.copies.empty() || to_.types[field.type].optional || !mayBeUnassigned(field.name)) continue;
      report("early read", field.name, fmt::format("`old.{}` may have no value yet in `{}`", field.name, oldName()),
             fmt::format("read it first as `let {0}: {1}? = old.{0}`", field.name, to_.types[field.type].name));
    }
    for (const SlotId slot : block_.needs) {
      if (!hasValueBeforeBlock(slot)) reportUnassigned(slot, "the `migrate` block");
    }
    const std::string reader = fmt::format("version {}", to_.version);
    for (const SlotId slot : plan_.neededAt(target_.state, kept_)) {
      if (!hasValue(slot)) reportUnassigned(slot, reader);
    }
    for (const StateId state : kept_) {
      for (const SlotId slot : assignedByEarlierReplies(state)) {
        if (!hasValue(slot)) reportUnassigned(slot, reader);
      }
    }
  }

  /// `on done` counts on what the reply handlers assign, but the old version may have taken one of several replies.
  [[nodiscard]] std::set<SlotId> assignedByEarlierReplies(StateId state) const {
    const std::set<SiteId>& sites = plan_.newStates[state.index].code.calls;
    const auto& items = to_.states[state].items;
    const bool several = sites.size() > 1 || (sites.size() == 1 && to_.sites[*sites.begin()].loop != 0);
    const auto concludes = [](const Item& item) {
      return item.kind == ItemKind::Done || item.kind == ItemKind::Settled;
    };
    if (!several || std::ranges::none_of(items, concludes)) return {};
    std::vector<FunctionId> handlers;
    for (const Item& item : items) {
      const bool takesReply =
          item.kind == ItemKind::Handle && to_.messages[item.messages[0]].kind == MessageKind::Reply;
      if (takesReply && !outlineCode(to_, {*item.body}).moves()) handlers.push_back(*item.body);
    }
    std::set<SlotId> assigned = outlineCode(to_, handlers).writes;
    std::erase_if(assigned, [&](SlotId slot) {
      return plan_.carries[slot.index] ||
             std::ranges::any_of(block_.reads, [&](const OldField& field) { return lists(field.copies, slot); });
    });
    return assigned;
  }

  // States.

  void checkLeaf() {
    const std::optional<MigrationPlan::Target>& target = plan_.targets[leaf_.index];
    const State& state = from_.states[leaf_];
    if (!target) {
      // Finished instances stay on their version.
      if (state.isFinal()) return;
      return report("state", oldName(), fmt::format("the state `{}` has nowhere to go", oldName()),
                    fmt::format("map it with `{} -> SomeState`", oldName()));
    }
    target_ = *target;
    if (state.isFinal() || !checkTarget()) return;
    chain_ = chainTo(from_, leaf_);
    kept_ = plan_.keptStates(leaf_);
    checkData();
    for (const MessageId command : known().awaits) checkOpenCall(command);
    checkUnmadeCalls();
    for (const StateId outer : chain_) {
      for (const Item& item : from_.states[outer].items) checkHeld(item);
    }
    for (const MessageId command : known().owes) checkOwedReply(command);
    for (const MessageId command : known().undoes) checkUndo(command);
  }

  bool checkTarget() {
    const State& state = to_.states[target_.state];
    if (!plan_.newStates[target_.state.index].isLeaf) {
      report("state", oldName(), fmt::format("`{}` would go to `{}`, which holds other states", oldName(), newName()),
             "map it to one of those");
    } else if (!target_.enter && (state.isFinal() || !state.situation.waits)) {
      report("state", oldName(), fmt::format("`{}` would go to `{}`, where no instance waits", oldName(), newName()),
             enterAdvice());
    } else {
      return true;
    }
    return false;
  }

  // Calls.

  void checkOpenCall(MessageId command) {
    const MessageType& before = from_.messages[command];
    for (const StateId owner : chain_) {
      if (!plan_.oldStates[owner.index].calls.contains(before.wireName)) continue;
      const bool ownerStays =
          std::ranges::any_of(kept_, [&](StateId state) { return plan_.forerunnerOf(state, {&owner, 1}).has_value(); });
      if (target_.enter && !ownerStays) continue;
      if (plan_.newOwner(owner, before.wireName, kept_)) {
        checkAnswers(command, *heirOf(command));
        continue;
      }
      report("call " + before.name, oldName(),
             fmt::format("`{}` may be waiting for `{}`, whose answer has nowhere to go in `{}`", oldName(), before.name,
                         newName()),
             fmt::format("map it to a state that makes this call, or {} to abandon the call", enterAdvice()));
    }
  }

  void checkAnswers(MessageId oldCommand, MessageId newCommand) {
    const MessageType& before = from_.messages[oldCommand];
    const MessageType& after = to_.messages[newCommand];
    const auto refuse = [&](const std::string& why) {
      report("answer " + before.name, oldName(),
             fmt::format("`{}` may be waiting for `{}`, and {}", oldName(), before.name, why),
             fmt::format("keep the old contract until no such call is open, or {} to call again", enterAdvice()));
    };
    if (before.returns.empty() && !after.returns.empty()) refuse("a plain acknowledgement no longer answers it");
    for (const auto replies : {&MessageType::returns, &MessageType::rejects}) {
      for (const MessageId reply : before.*replies) {
        const std::string& name = from_.messages[reply].name;
        const auto heir = heirOf(reply);
        if (!heir || !lists(after.*replies, *heir))
          return refuse(fmt::format("its reply `{}` has nowhere to go", name));
        if (const auto reason = misfit(shapeOf(from_, reply), shapeOf(to_, *heir), Fit::Wire)) {
          refuse(fmt::format("its reply `{}` no longer fits: {}", name, *reason));
        }
      }
    }
    const auto reason = misfit(shapeOf(from_, oldCommand), shapeOf(to_, newCommand), Fit::Narrowing);
    const auto usesRequest = [&](const Item& item) {
      const bool concerned = std::ranges::any_of(item.messages, [&](MessageId message) {
        return message == newCommand || lists(after.returns, message) || lists(after.rejects, message);
      });
      const auto reads = [&](std::optional<FunctionId> code) { return code && readsRequest(to_, *code); };
      return concerned && item.kind != ItemKind::Join && (reads(item.guard) || reads(item.body));
    };
    if (reason && anyItem(to_, usesRequest)) refuse("`request` no longer fits: " + *reason);
  }

  void checkUnmadeCalls() {
    for (const StateId state : kept_) {
      for (const MessageId command : plan_.newStates[state.index].entryCalls) {
        const MessageType& type = to_.messages[command];
        const bool made = std::ranges::any_of(
            chain_, [&](StateId outer) { return plan_.oldStates[outer.index].calls.contains(type.wireName); });
        if (made || !lists(to_.states[target_.state].situation.awaits, command)) continue;
        report("unmade " + type.name, oldName(),
               fmt::format("`{}` would wait for `{}`, a call that an instance in `{}` has never made", newName(),
                           type.name, oldName()),
               enterAdvice());
      }
    }
  }

  void checkOwedReply(MessageId command) {
    const auto heir = heirOf(command);
    if (heir && to_.messages[*heir].kind == MessageKind::Command) return;
    const std::string& name = from_.messages[command].name;
    report("owed", name, fmt::format("an instance in `{}` may owe a reply to `{}`, which is gone", oldName(), name),
           "keep the command until no caller waits");
  }

  /// The flow check has seen to the undos that the new version itself could have here.
  void checkUndo(MessageId command) {
    const auto heir = heirOf(command);
    if (heir && lists(to_.states[target_.state].situation.undoes, *heir)) return;
    const auto failure = failureWithoutUndo(heir);
    if (!failure) return;
    const std::string& name = from_.messages[command].name;
    report("undo " + name, oldName(),
           fmt::format("an instance from `{}` could reach `{}` with `{}` never undone", oldName(),
                       to_.states[*failure].name, name),
           "lead there with `compensate`, or `commit` on the way");
  }

  [[nodiscard]] std::optional<StateId> failureWithoutUndo(std::optional<MessageId> command) const {
    std::set<StateId> seen;
    for (std::vector<StateId> work{target_.state}; !work.empty();) {
      const StateId id = work.back();
      work.pop_back();
      const State& state = to_.states[id];
      const CodeOutline& code = plan_.newStates[id.index].code;
      if (!seen.insert(id).second || code.commits) continue;
      if (state.kind == StateKind::Failure) return id;
      if (!state.isFinal()) work.push_back(state.parent);
      work.insert(work.end(), code.gotos.begin(), code.gotos.end());
      for (const RollbackId move : code.rollbacks) {
        const Rollback& rollback = to_.rollbacks[move];
        const bool covers =
            !rollback.pendingOnly && (rollback.only.empty() || (command && lists(rollback.only, *command)));
        if (!covers) work.push_back(rollback.target);
      }
    }
    return std::nullopt;
  }

  // Messages that it holds.

  void checkHeld(const Item& item) {
    if (item.kind != ItemKind::Defer && item.kind != ItemKind::Join) return;
    const bool isJoin = item.kind == ItemKind::Join;
    if (isJoin && target_.enter) return;
    for (const MessageId message : item.messages) {
      if (!isJoin && from_.messages[message].kind == MessageKind::Reply) continue;
      const auto heir = heirOf(message);
      const auto takes = [&](const Item& other) {
        return other.kind != ItemKind::Reject && lists(other.messages, *heir);
      };
      const bool taken = heir && (isJoin ? plan_.newJoin(item, kept_).has_value() : anyItem(to_, takes));
      const auto reason =
          taken ? misfit(shapeOf(from_, message), shapeOf(to_, *heir), isJoin ? Fit::Narrowing : Fit::Wire)
                : std::nullopt;
      if (taken && !reason) continue;
      const std::string& name = from_.messages[message].name;
      report("held " + name, oldName(),
             fmt::format("`{}` may hold `{}` {}, which {}", oldName(), name,
                         isJoin ? "in an `on all`" : "as a deferred message",
                         reason ? "no longer fits: " + *reason : "has nowhere to go"),
             reason   ? "give new fields a default"
             : isJoin ? "keep an `on all` with these messages, or " + enterAdvice()
                      : fmt::format("handle it, or write `ignore {}`", name));
    }
  }

  const MigrationPlan& plan_;
  const Program& from_;
  const Program& to_;
  const Migration noBlock_;
  const Migration& block_;
  std::set<SlotId> defaulted_;
  std::set<std::pair<std::string, std::string>> topics_;
  std::vector<Hazard> hazards_;

  // Of the old leaf that is being checked:
  StateId leaf_;
  MigrationPlan::Target target_;
  std::vector<StateId> chain_;
  std::vector<StateId> kept_;
};

}  // namespace

std::vector<Hazard> findHazards(const MigrationPlan& plan) { return HazardFinder{plan}.find(); }

}  // namespace skald
