#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "runtime/core/builtins.hpp"
#include "runtime/core/json.hpp"
#include "runtime/core/limits.hpp"
#include "runtime/core/program_file.hpp"
#include "runtime/core/unicode.hpp"

namespace skald {
namespace {

/// Tables are checked in an order in which each may rely on those before it.
class ProgramValidator {
 public:
  explicit ProgramValidator(const Program& program) : program_{program} {}

  /// Throws `Refused`.
  void checkAll() {
    checkText(program_.saga, program_.fingerprint, program_.keyName);
    checkEach("file", program_.files, [this](const std::string& file) { checkText(file); });
    checkRows("type", program_.types);
    checkRows("constant", program_.constants);
    checkRows("message", program_.messages);
    checkRows("data field", program_.slots);
    checkRows("state", program_.states);
    checkRows("route", program_.routes);
    checkRows("start", program_.starts);
    checkRows("call", program_.sites);
    checkRows("rollback", program_.rollbacks);
    checkRows("deadline", program_.deadlines);
    checkRows("invariant", program_.invariants);
    checkRows("migration", program_.migrations);
    checkRows("function", program_.functions);
    checkNoRecursion();
    checkSaga();
  }

 private:
  void demand(bool holds, std::string_view fault) const {
    if (holds) return;
    const std::string where = table_.empty() ? "" : fmt::format(" in {} {}", table_, row_);
    throw Refused{{"invalid_bytecode", fmt::format("the bytecode is not valid: {}{}", fault, where)}};
  }

  void checkEach(std::string_view table, const auto& rows, auto checkRow) {
    table_ = table;
    row_ = 0;
    for (const auto& row : rows) {
      checkRow(row);
      ++row_;
    }
    table_ = {};
  }
  void checkRows(std::string_view table, const auto& rows) {
    checkEach(table, rows, [this](const auto& row) { this->check(row); });
  }

  void checkText(const auto&... texts) const { demand((isUtf8(texts) && ...), "text that is not UTF-8"); }
  void checkWait(Duration wait) const { demand(wait >= Duration{} && inRange(wait), "a duration out of range"); }
  void check(TypeId type) const { demand(program_.types.contains(type), "an unknown type"); }
  void check(SlotId slot) const { demand(program_.slots.contains(slot), "an unknown data field"); }
  void check(StateId state) const { demand(program_.states.contains(state), "an unknown state"); }
  void check(MessageId message) const { demand(program_.messages.contains(message), "an unknown message"); }
  void check(MessageId message, MessageKind kind) const {
    check(message);
    demand(program_.messages[message].kind == kind, "a message of the wrong kind");
  }
  void checkAnswer(MessageId message) const {
    check(message);
    demand(program_.messages[message].kind != MessageKind::Command, "a command as an answer");
  }
  void check(FunctionId function) const { demand(program_.functions.contains(function), "an unknown function"); }
  void check(std::optional<FunctionId> function, std::size_t parameters) const {
    if (!function) return;
    check(*function);
    demand(program_.functions[*function].parameters == parameters, "a function with the wrong number of parameters");
  }
  void checkTarget(StateId state) const {
    check(state);
    demand(state != rootState && !parents_.contains(state), "a move to a state that is not a leaf");
  }

  void check(const Value& value) const {
    if (value.kind() == Kind::String) checkText(value.asText());
    if (value.kind() == Kind::Json) demand(isWellFormedJson(value.asText()), "malformed JSON");
    if (value.kind() == Kind::Record) {
      for (const Value& field : value.fields()) check(field);
    }
    if (!value.isCollection()) return;
    for (const auto& entry : value.entries()) {
      check(entry.key);
      check(entry.value);
    }
  }

  void check(const Type& type) const {
    demand(type.kind <= Kind::Map, "an unknown kind");
    checkText(type.name);
    if (type.kind >= Kind::List) check(type.element);
    if (type.kind == Kind::Map) check(type.key);
    demand(type.fields.empty() || type.kind == Kind::Record || type.kind == Kind::Enum, "misplaced fields");
    for (const Field& field : type.fields) {
      checkText(field.name, field.wireName);
      if (type.kind == Kind::Record) check(field.type);
      if (field.fallback) check(*field.fallback);
    }
  }

  void check(const RetryPolicy& policy) const {
    checkWait(policy.backoff);
    if (policy.max) checkWait(*policy.max);
    if (policy.within) checkWait(*policy.within);
    demand(policy.factorPerMille >= 1000, "a retry factor below 1");
    demand(policy.jitterPerMille <= 1000, "a retry jitter above 1");
  }

  void check(const MessageType& message) const {
    checkText(message.name, message.wireName, message.service);
    demand(message.kind <= MessageKind::Reply, "an unknown kind");
    check(message.shape);
    const Type& shape = program_.types[message.shape];
    demand(shape.kind == Kind::Record && !shape.optional, "a shape that is not a record");
    demand(message.kind == MessageKind::Command || (message.returns.empty() && message.rejects.empty()),
           "replies to something that is not a command");
    for (const MessageId reply : message.returns) checkAnswer(reply);
    for (const MessageId reply : message.rejects) checkAnswer(reply);
    check(message.sendPolicy);
  }

  void check(const Slot& slot) const {
    checkText(slot.name);
    check(slot.type);
    demand(slot.lookup <= Lookup::Indexed, "an unknown lookup");
  }

  void check(const Item& item) const {
    demand(item.kind <= ItemKind::When, "an unknown kind of item");
    const std::size_t messages = item.messages.size();
    const bool takesNone = item.kind >= ItemKind::Done;
    const bool isFault = item.kind == ItemKind::Fault;
    demand(isFault || takesNone == (messages == 0), "an item with the wrong number of messages");
    for (const MessageId message : item.messages) {
      check(message);
      if (isFault) check(message, MessageKind::Command);
    }
    const bool onlySorts = item.kind >= ItemKind::Defer && item.kind <= ItemKind::Reject;
    demand(item.body.has_value() != onlySorts, "an item with a missing or needless body");
    demand(item.guard || item.kind != ItemKind::When, "a `when` with no condition");
    const std::size_t parameters = takesNone || item.kind == ItemKind::Join ? messages : 2;
    check(item.guard, parameters);
    check(item.body, parameters);
  }

  template <class Row>
  void check(const std::vector<Row>& rows) const {
    for (const Row& row : rows) check(row);
  }

  void check(const Situation& known) const {
    check(known.unassigned);
    check(known.awaits);
    check(known.undoes);
    check(known.owes);
    check(known.needs);
  }

  void check(const Migration& block) const {
    demand(block.from < program_.version, "a migration from a version that is not older");
    for (const StateMapping& mapping : block.states) {
      checkText(mapping.from);
      check(mapping.to);
      if (mapping.enter) checkTarget(mapping.to);
    }
    for (const OldField& field : block.reads) {
      checkText(field.name);
      check(field.type);
      check(field.copies);
    }
    for (const std::string& name : block.dropped) checkText(name);
    check(block.body, block.reads.size());
    check(block.assigns);
    check(block.needs);
  }

  void checkPlaceInTree(const State& state) {
    const StateId id = program_.states.idOf(state);
    if (id == rootState) {
      demand(state.parent == rootState && state.kind == StateKind::Normal, "a root that is not a plain state");
      depths_.push_back(0);
      return;
    }
    demand(state.parent < id, "a state that comes before its parent");
    demand(!program_.states[state.parent].isFinal(), "a state inside a final state");
    demand(!state.isFinal() || state.parent == rootState, "a nested final state");
    depths_.push_back(depths_[state.parent.index] + 1);
    demand(depths_.back() <= limits::nesting, "states nested too deeply");
    parents_.insert(state.parent);
  }

  void check(const State& state) {
    checkText(state.name);
    demand(state.kind <= StateKind::Failure, "an unknown kind");
    checkPlaceInTree(state);
    check(state.situation);
    check(state.entry, 0);
    check(state.exit, 0);
    for (const Item& item : state.items) check(item);
    for (const Timer& timer : state.timers) {
      demand(timer.kind <= TimerKind::Every, "an unknown kind of timer");
      check(timer.when, 0);
      check(timer.body, 0);
    }
  }

  void check(const Route& route) {
    check(route.message);
    demand(routed_.insert(route.message).second, "a second route for a message");
    check(route.value, 1);
    demand(route.missing <= Missing::Reject, "an unknown `missing` rule");
    checkWait(route.patience);
    if (!route.slot) return;
    check(*route.slot);
    demand(program_.slots[*route.slot].lookup != Lookup::None, "a field that is neither unique nor indexed");
  }

  void check(const CallSite& site) const {
    check(site.command, MessageKind::Command);
    check(site.policy);
    if (!site.undo) return;
    check(site.undo->command, MessageKind::Command);
    check(site.undo->build, 3);
    check(site.undo->policy);
  }

  void check(const Rollback& rollback) const {
    for (const MessageId command : rollback.only) check(command, MessageKind::Command);
    checkTarget(rollback.target);
    if (rollback.otherwise) checkTarget(*rollback.otherwise);
  }

  void check(const Deadline& deadline) const {
    checkText(deadline.name);
    check(deadline.state);
    check(deadline.when, 0);
    check(deadline.body, 0);
    for (const StateId state : deadline.until) check(state);
  }

  void check(const Invariant& invariant) const {
    checkText(invariant.text);
    check(invariant.holds, 0);
  }

  void check(const Function& function) {
    checkText(function.name);
    demand(function.parameters <= function.registers && function.registers <= limits::registers,
           "too few or too many registers");
    demand(function.places.size() == function.code.size(), "instructions that do not match their places");
    function_ = &function;
    for (const Instruction& instruction : function.code) check(instruction);
  }

  void checkRun(std::uint64_t first, std::uint64_t count) const {
    demand(first + count <= function_->registers, "an unknown register");
  }
  void checkRegisters(auto... registers) const { (checkRun(registers, 1), ...); }
  void checkJump(std::uint32_t target) const { demand(target <= function_->code.size(), "a jump out of the code"); }

  void check(const Instruction& instruction) const {
    using enum Op;
    const auto [op, a, b, c] = instruction;
    // clang-format off
    switch (op) {
      case LoadKey: case Return: case Now: case NewId: return checkRegisters(a);
      case Copy: case Take: case GetField: case AddItem: case RemoveItem: case Not: case Negate:
        return checkRegisters(a, b);
      case PutItem: case Add: case Subtract: case Multiply: case Divide: case Remainder: case Equal: case NotEqual:
      case Less: case LessEqual:
        return checkRegisters(a, b, c);
      case Constant: demand(b < program_.constants.size(), "an unknown constant"); return checkRegisters(a);
      case LoadSlot: case TakeSlot: check(SlotId{b}); return checkRegisters(a);
      case StoreSlot: check(SlotId{a}); return checkRegisters(b);
      case SetField: return checkRegisters(a, c);
      case MakeMap: demand(c % 2 == 0, "a key with no value"); [[fallthrough]];
      case MakeRecord: case MakeList: case MakeSet: checkRun(b, c); return checkRegisters(a);
      case Format: check(TypeId{c}); return checkRegisters(a, b);
      case Apply:
        demand(b < builtinCount, "an unknown builtin");
        checkRun(c, arityOf(static_cast<Builtin>(b)));
        return checkRegisters(a);
      case Invoke:
        check(FunctionId{b});
        checkRun(c, program_.functions[FunctionId{b}].parameters);
        return checkRegisters(a);
      case Jump: return checkJump(a);
      case JumpIf: case JumpUnless: case JumpIfNone: case JumpIfSome: checkJump(a); return checkRegisters(b);
      case Next: checkJump(a); checkRun(b, 2); return checkRegisters(c);
      case Meta:
        demand(b <= static_cast<std::uint32_t>(MetaField::Headers), "an unknown `meta` field");
        return checkRegisters(a);
      case InState: check(StateId{b}); return checkRegisters(a);
      case Succeeded: case Undone: check(MessageId{b}, MessageKind::Command); return checkRegisters(a);
      case Publish: check(MessageId{a}, MessageKind::Event); return checkRegisters(b);
      case Send: check(MessageId{a}, MessageKind::Command); return checkRegisters(b);
      case Reply: checkAnswer(MessageId{a}); return checkRegisters(b);
      case Call: demand(program_.sites.contains(SiteId{a}), "an unknown call"); return checkRun(b, 3);
      case Commit: return;
      case Goto: checkTarget(StateId{a}); return checkRegisters(b);
      case Compensate: demand(program_.rollbacks.contains(RollbackId{a}), "an unknown rollback"); [[fallthrough]];
      case Reject: return checkRegisters(b);
    }
    // clang-format on
    demand(false, "an unknown instruction");
  }

  /// Strikes out functions that nothing left invokes. Only a cycle keeps any from being struck out.
  void checkNoRecursion() const {
    const auto forEachCallee = [](const Function& function, auto visit) {
      for (const Instruction& instruction : function.code) {
        if (instruction.op == Op::Invoke) visit(instruction.b);
      }
    };
    std::vector<std::size_t> callers(program_.functions.size());
    for (const Function& function : program_.functions)
      forEachCallee(function, [&](auto callee) { ++callers[callee]; });
    std::vector<FunctionId> struck;
    for (std::uint32_t index = 0; index < callers.size(); ++index) {
      if (callers[index] == 0) struck.emplace_back(index);
    }
    for (std::size_t done = 0; done < struck.size(); ++done) {
      forEachCallee(program_.functions[struck[done]], [&](auto callee) {
        if (--callers[callee] == 0) struck.emplace_back(callee);
      });
    }
    demand(struck.size() == callers.size(), "functions that invoke each other");
  }

  void checkSaga() const {
    demand(program_.saga.empty() == program_.states.empty(), "a saga with no name or no states");
    if (program_.states.empty()) {
      demand(program_.routes.empty() && program_.starts.empty(), "routes or starts with no saga");
      return;
    }
    check(program_.keyType);
    const Type& key = program_.types[program_.keyType];
    demand(!key.optional && (key.kind == Kind::String || key.kind == Kind::Int || key.kind == Kind::Uuid),
           "a key that is not a string, int or uuid");
    check(program_.initialise, 0);
    for (const Item& start : program_.starts) demand(start.kind == ItemKind::Handle, "a start that is not a handler");
  }

  const Program& program_;
  std::string_view table_;
  std::size_t row_ = 0;
  const Function* function_ = nullptr;
  std::vector<std::size_t> depths_;
  std::set<StateId> parents_;
  std::set<MessageId> routed_;
};

}  // namespace

Result<> validate(const Program& program) {
  try {
    ProgramValidator{program}.checkAll();
    return {};
  } catch (const Refused& refusal) {
    return refusal.problem;
  }
}

}  // namespace skald
