#include "runtime/core/migration/code_outline.hpp"

#include <algorithm>
#include <map>

#include "runtime/core/mix.hpp"

namespace skald {
namespace {

/// Numbers functions in the order in which they are met, and visits each once.
class FunctionWalk {
 public:
  explicit FunctionWalk(const std::vector<FunctionId>& roots) {
    for (const FunctionId root : roots) meet(root);
  }

  std::size_t meet(FunctionId function) {
    const auto [entry, isNew] = numbers_.try_emplace(function, order_.size());
    if (isNew) order_.push_back(function);
    return entry->second;
  }

  void forEachInstruction(const Program& program, const auto& visit) {
    for (std::size_t done = 0; done < order_.size();) {
      for (const Instruction& instruction : program.functions[order_[done++]].code) {
        if (instruction.op == Op::Invoke) meet(FunctionId{instruction.b});
        visit(instruction);
      }
    }
  }

 private:
  std::map<FunctionId, std::size_t> numbers_;
  std::vector<FunctionId> order_;
};

class CodeDigest {
 public:
  CodeDigest(const Program& program, FunctionId function, const CodeNames& names)
      : program_{program}, names_{names}, walk_{{function}} {}

  std::uint64_t compute() {
    walk_.forEachInstruction(program_, [this](const Instruction& instruction) { take(instruction); });
    return bits_;
  }

 private:
  void add(std::uint64_t number) { bits_ = mix(bits_, number); }
  void add(std::string_view text) { add(std::hash<std::string_view>{}(text)); }
  void add(MessageId message) { add(program_.messages[message].wireName); }
  void add(StateId state) { add(names_.state(state)); }
  void add(SlotId slot) { add(names_.slot(slot)); }
  void add(FunctionId function) { add(walk_.meet(function)); }

  void add(const RetryPolicy& policy) {
    addAll(policy.immediate, policy.delayed, policy.factorPerMille, policy.jitterPerMille);
    for (const Duration wait : {policy.backoff, policy.max.value_or(Duration{}), policy.within.value_or(Duration{})}) {
      add(static_cast<std::uint64_t>(wait.count()));
    }
  }
  void add(const CallSite& site) {
    addAll(site.command, site.policy);
    if (site.undo) addAll(site.undo->command, site.undo->build, site.undo->policy);
  }
  void add(const Rollback& rollback) {
    addAll(rollback.target, rollback.otherwise.value_or(rootState), rollback.pendingOnly, rollback.parallel);
    for (const MessageId command : rollback.only) add(command);
  }
  void addAll(const auto&... parts) { (add(parts), ...); }

  void take(const Instruction& instruction) {
    using enum Op;
    const auto [op, a, b, c] = instruction;
    add(static_cast<std::uint64_t>(op));
    switch (op) {
      case Constant: return addAll(a, program_.constants[b].digest());
      case LoadSlot:
      case TakeSlot: return addAll(a, SlotId{b});
      case StoreSlot: return addAll(SlotId{a}, b);
      case Format: return addAll(a, b);
      case Invoke: return addAll(a, FunctionId{b}, c);
      case InState: return addAll(a, StateId{b});
      case Succeeded:
      case Undone: return addAll(a, MessageId{b});
      case Publish:
      case Send:
      case Reply: return addAll(MessageId{a}, b);
      case Call: return addAll(program_.sites[SiteId{a}], b);
      case Goto: return addAll(StateId{a}, b);
      case Compensate: return addAll(program_.rollbacks[RollbackId{a}], b);
      default: return addAll(a, b, c);
    }
  }

  const Program& program_;
  const CodeNames& names_;
  FunctionWalk walk_;
  std::uint64_t bits_ = 0;
};

bool makesCallOf(const Program& program, const Instruction& instruction, MessageId command) {
  const auto isOfCommand = [&](SiteId site) { return program.sites[site].command == command; };
  if (instruction.op == Op::Call) return isOfCommand(SiteId{instruction.a});
  return instruction.op == Op::Invoke &&
         std::ranges::any_of(outlineCode(program, {FunctionId{instruction.b}}).calls, isOfCommand);
}

}  // namespace

CodeOutline outlineCode(const Program& program, const std::vector<FunctionId>& functions) {
  CodeOutline outline;
  FunctionWalk{functions}.forEachInstruction(program, [&](const Instruction& instruction) {
    const auto [op, a, b, c] = instruction;
    if (op == Op::Call) outline.calls.emplace(a);
    if (op == Op::Publish || op == Op::Send || op == Op::Reply) outline.sends.emplace(a);
    if (op == Op::LoadSlot || op == Op::TakeSlot) outline.reads.emplace(b);
    if (op == Op::StoreSlot) outline.writes.emplace(a);
    if (op == Op::Goto) outline.gotos.emplace(a);
    if (op == Op::Compensate) outline.rollbacks.emplace(a);
    outline.commits = outline.commits || op == Op::Commit;
  });
  return outline;
}

std::vector<FunctionId> bodiesOf(const Program& program, StateId state) {
  std::vector<FunctionId> bodies;
  const auto add = [&](std::optional<FunctionId> body) {
    if (body) bodies.push_back(*body);
  };
  add(program.states[state].entry);
  for (const Item& item : program.states[state].items) add(item.body);
  for (const Timer& timer : program.states[state].timers) add(timer.body);
  for (const Deadline& deadline : program.deadlines) {
    if (deadline.state == state) add(deadline.body);
  }
  return bodies;
}

bool alwaysCalls(const Program& program, FunctionId function, MessageId command) {
  const std::vector<Instruction>& code = program.functions[function].code;
  std::vector<bool> seen(code.size());
  for (std::vector<std::size_t> work{0}; !work.empty();) {
    const std::size_t position = work.back();
    work.pop_back();
    if (position == code.size() || code[position].op == Op::Return) return false;
    const Instruction& instruction = code[position];
    const Op op = instruction.op;
    const bool endsLoop = op == Op::Next && seen[position] && instruction.a > position;
    if (endsLoop) work.push_back(instruction.a);
    if (seen[position] || op >= Op::Goto || makesCallOf(program, instruction, command)) continue;
    seen[position] = true;
    if (op >= Op::Jump && op <= Op::JumpIfSome) work.push_back(instruction.a);
    if (op != Op::Jump) work.push_back(position + 1);
  }
  return true;
}

bool readsRequest(const Program& program, FunctionId function) {
  constexpr std::uint32_t request = 1;
  return std::ranges::any_of(program.functions[function].code, [](const Instruction& instruction) {
    return (instruction.op == Op::GetField || instruction.op == Op::Copy) && instruction.b == request;
  });
}

CodeNames ownNames(const Program& program) {
  return {[&program](StateId state) -> std::string_view { return program.states[state].name; },
          [&program](SlotId slot) -> std::string_view { return program.slots[slot].name; }};
}

std::uint64_t digestOfCode(const Program& program, FunctionId function, const CodeNames& names) {
  return CodeDigest{program, function, names}.compute();
}

std::vector<StateId> chainTo(const Program& program, StateId state) {
  std::vector<StateId> chain{state};
  if (program.states[state].isFinal()) return chain;
  while (chain.back() != rootState) chain.push_back(program.states[chain.back()].parent);
  std::ranges::reverse(chain);
  return chain;
}

}  // namespace skald
