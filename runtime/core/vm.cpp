#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <memory>

#include "runtime/core/builtins.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/failure.hpp"
#include "runtime/core/metered.hpp"

namespace skald {
namespace {

/// The registers of one running function: its arguments, then `none`. Most handlers are so short that a container's
/// own work would be a third of theirs.
class Registers {
 public:
  Registers(std::size_t count, std::span<Value> arguments)  // NOLINT(*-member-init): the stack is raw storage
      : all_{count <= mostOnStack ? reinterpret_cast<Value*>(stack_.data()) : std::allocator<Value>{}.allocate(count),
             count} {
    for (std::size_t index = 0; index < count; ++index) {
      index < arguments.size() ? std::construct_at(&all_[index], std::move(arguments[index]))
                               : std::construct_at(&all_[index]);
    }
  }
  Registers(const Registers&) = delete;
  Registers& operator=(const Registers&) = delete;
  ~Registers() {
    std::ranges::destroy(all_);
    if (all_.size() > mostOnStack) std::allocator<Value>{}.deallocate(all_.data(), all_.size());
  }

  [[nodiscard]] std::span<Value> all() const { return all_; }

 private:
  static constexpr std::size_t mostOnStack = 32;

  alignas(Value) std::array<std::byte, mostOnStack * sizeof(Value)> stack_;
  const std::span<Value> all_;
};

/// Remembers the leaf that a loop is in. Its own copy of the entries keeps that leaf alive and unchanged.
class LoopCursor {
 public:
  const Value& itemAt(const Value& collection, std::size_t position) {
    const Value::Entries& entries = collection.entries();
    if (!entries_.sharesAllWith(entries) || position - start_ >= run_.size()) {
      if (!entries_.sharesAllWith(entries)) entries_ = entries;
      run_ = entries_.runFrom(position);
      start_ = position;
    }
    return collection.itemIn(run_[position - start_]);
  }
  void release() { entries_ = {}; }

 private:
  Value::Entries entries_;
  std::span<const Value::Entries::Entry> run_;
  std::size_t start_ = 0;
};

Value callFunction(const Program& program, FunctionId id, std::span<Value> arguments, Context& context,
                   std::size_t depth);

/// One call of one function.
class Activation {
 public:
  Activation(const Program& program, const Function& function, std::span<Value> arguments, Context& context,
             std::size_t depth)
      : program_{program},
        function_{function},
        context_{context},
        depth_{depth},
        registers_{function.registers, arguments} {}

  Value execute() {
    try {
      return interpret();
    } catch (const PlacedFailure&) {
      throw;
    } catch (const Failure& failure) {
      if (current_ >= function_.places.size()) throw;
      const std::string place = program_.describe(function_.places[current_]);
      // The user's line that called the library says more than the library's own.
      if (function_.name.starts_with("fn ") && place.starts_with("std.")) throw;
      throw PlacedFailure{failure, place};
    }
  }

 private:
  Value interpret();

  Value endHandler() {
    context_.endHandler();
    return {};
  }

  std::size_t jumpTo(std::uint32_t target) {
    if (target <= current_) context_.spend(effortToRepeat(current_ - target));
    return target;
  }

  Value compare(const Value& left, auto relation, const Value& right) {
    spendOnComparing(context_, left, right);
    return Value::boolean(relation(left, right));
  }

  Value apply(Builtin builtin, std::uint32_t first) {
    const std::span<Value> arguments = registers_.all().subspan(first, arityOf(builtin));
    Value result = applyBuiltin(context_, builtin, arguments);
    for (Value& argument : arguments) argument = {};
    return result;
  }

  Value invoke(FunctionId id, std::uint32_t first) {
    const Function& callee = program_.functions[id];
    context_.spend(effortToInvoke(callee));
    return callFunction(program_, id, registers_.all().subspan(first, callee.parameters), context_, depth_ + 1);
  }

  bool advance(const Value& collection, Value& position, Value& item) {
    const auto index = static_cast<std::size_t>(position.asInt());
    if (index >= collection.size()) {
      cursor_.release();
      return false;
    }
    Value next = cursor_.itemAt(collection, index);
    position = Value::integer(position.asInt() + 1);
    item = std::move(next);
    return true;
  }

  const Program& program_;
  const Function& function_;
  Context& context_;
  std::size_t depth_;
  Registers registers_;
  LoopCursor cursor_;
  std::size_t current_ = 0;
};

Value Activation::interpret() {
  const std::span<const Instruction> code = function_.code;
  const std::span<Value> r = registers_.all();
  for (std::size_t next = 0; next < code.size();) {
    current_ = next++;
    const auto [op, a, b, c] = code[current_];
    switch (op) {
      case Op::Constant: r[a] = program_.constants[b]; break;
      case Op::Copy: r[a] = r[b]; break;
      case Op::Take: r[a] = std::move(r[b]); break;
      case Op::LoadSlot: r[a] = context_.slot(SlotId{b}); break;
      case Op::TakeSlot: r[a] = std::move(context_.editSlot(SlotId{b})); break;
      case Op::StoreSlot: context_.editSlot(SlotId{a}) = std::move(r[b]); break;
      case Op::LoadKey: r[a] = context_.key(); break;
      case Op::GetField: r[a] = r[b].field(c); break;
      case Op::SetField: r[a].setField(b, r[c]); break;
      case Op::MakeRecord: r[a] = Value::record(r.subspan(b, c)); break;
      case Op::MakeList: r[a] = makeCollection(Kind::List, r.subspan(b, c)); break;
      case Op::MakeSet: r[a] = makeCollection(Kind::Set, r.subspan(b, c)); break;
      case Op::MakeMap: r[a] = makeCollection(Kind::Map, r.subspan(b, c)); break;
      case Op::AddItem: r[a].add(r[b]); break;
      case Op::RemoveItem: removeItem(context_, r[a], r[b]); break;
      case Op::PutItem: r[a].put(r[b], r[c]); break;
      case Op::Not: r[a] = Value::boolean(!r[b].asBool()); break;
      case Op::Negate: r[a] = negate(r[b]); break;
      case Op::Add: r[a] = add(context_, r[b], r[c]); break;
      case Op::Subtract: r[a] = subtract(r[b], r[c]); break;
      case Op::Multiply: r[a] = multiply(r[b], r[c]); break;
      case Op::Divide: r[a] = divide(r[b], r[c]); break;
      case Op::Remainder: r[a] = remainder(r[b], r[c]); break;
      case Op::Equal: r[a] = compare(r[b], std::equal_to{}, r[c]); break;
      case Op::NotEqual: r[a] = compare(r[b], std::not_equal_to{}, r[c]); break;
      case Op::Less: r[a] = compare(r[b], std::less{}, r[c]); break;
      case Op::LessEqual: r[a] = compare(r[b], std::less_equal{}, r[c]); break;
      case Op::Format: r[a] = toText(context_, program_, TypeId{c}, r[b]); break;
      case Op::Apply: r[a] = apply(static_cast<Builtin>(b), c); break;
      case Op::Invoke:
        r[a] = invoke(FunctionId{b}, c);
        if (context_.handlerEnded()) return {};
        break;
      case Op::Jump: next = jumpTo(a); break;
      case Op::JumpIf: next = r[b].asBool() ? jumpTo(a) : next; break;
      case Op::JumpUnless: next = r[b].asBool() ? next : jumpTo(a); break;
      case Op::JumpIfNone: next = r[b].isNone() ? jumpTo(a) : next; break;
      case Op::JumpIfSome: next = r[b].isNone() ? next : jumpTo(a); break;
      case Op::Next: next = advance(r[b], r[b + 1], r[c]) ? next : jumpTo(a); break;
      case Op::Return: return std::move(r[a]);
      case Op::Now: r[a] = Value::timestamp(context_.now()); break;
      case Op::NewId: r[a] = Value::uuid(context_.newId()); break;
      case Op::Meta: r[a] = context_.meta(static_cast<MetaField>(b)); break;
      case Op::InState: r[a] = Value::boolean(context_.inState(StateId{b})); break;
      case Op::Succeeded: r[a] = Value::boolean(context_.succeeded(MessageId{b})); break;
      case Op::Undone: r[a] = Value::boolean(context_.undone(MessageId{b})); break;
      case Op::Publish: context_.publish(MessageId{a}, r[b]); break;
      case Op::Send: context_.send(MessageId{a}, r[b]); break;
      case Op::Reply: context_.reply(MessageId{a}, r[b]); break;
      case Op::Call: context_.call(SiteId{a}, std::move(r[b]), std::move(r[b + 1]), r[b + 2]); break;
      case Op::Commit: context_.commit(); break;
      case Op::Goto: context_.goTo(StateId{a}, r[b], c); return endHandler();
      case Op::Compensate: context_.compensate(RollbackId{a}, r[b]); return endHandler();
      case Op::Reject: context_.reject(r[b]); return endHandler();
    }
  }
  return {};
}

/// Most timers are a literal, and need no registers.
const Value* constantResultOf(const Program& program, const Function& function) {
  const std::span<const Instruction> code = function.code;
  const bool isLiteral =
      code.size() == 2 && code[0].op == Op::Constant && code[1].op == Op::Return && code[0].a == code[1].a;
  return isLiteral ? &program.constants[code[0].b] : nullptr;
}

Value callFunction(const Program& program, FunctionId id, std::span<Value> arguments, Context& context,
                   std::size_t depth) {
  const Function& function = program.functions[id];
  if (arguments.size() != function.parameters) {
    throw Failure{
        fmt::format("a function of {} parameters was given {} arguments", function.parameters, arguments.size())};
  }
  if (function.native != nullptr) return function.native(context, arguments);
  if (depth == limits::nesting) failForCallDepth();
  if (const Value* constant = constantResultOf(program, function)) return *constant;
  return Activation{program, function, arguments, context, depth}.execute();
}

}  // namespace

Value run(const Program& program, FunctionId function, std::span<Value> arguments, Context& context) {
  context.endHandler(false);
  Value result = callFunction(program, function, arguments, context, 0);
  context.endHandler(false);
  return result;
}

}  // namespace skald
