#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>

#include "runtime/core/builtins.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/failure.hpp"
#include "runtime/core/metered.hpp"

namespace skald {
namespace {

/// The registers of one running function. Each thread keeps those of every call depth for reuse, all `none`.
class RegisterFrame {
 public:
  explicit RegisterFrame(std::size_t count) : stack_{threadStack()} {
    if (stack_.depth == limits::nesting) {
      failForCallDepth();
    }
    std::vector<Value>& storage = stack_.frames[stack_.depth];
    if (storage.size() < count) storage.resize(count);
    registers_ = {storage.data(), count};
    ++stack_.depth;
  }
  RegisterFrame(const RegisterFrame&) = delete;
  RegisterFrame& operator=(const RegisterFrame&) = delete;
  ~RegisterFrame() {
    for (Value& value : registers_) value = {};
    --stack_.depth;
  }

  Value& operator[](std::uint32_t index) const { return registers_[index]; }
  [[nodiscard]] std::span<Value> from(std::uint32_t first, std::size_t count) const {
    return registers_.subspan(first, count);
  }

 private:
  struct Stack {
    std::array<std::vector<Value>, limits::nesting> frames;
    std::size_t depth = 0;
  };

  static Stack& threadStack() {
    thread_local Stack stack;
    return stack;
  }

  Stack& stack_;
  std::span<Value> registers_;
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

Value callFunction(const Program& program, FunctionId id, std::span<Value> arguments, Context& context);

/// One call of one function.
class Activation {
 public:
  Activation(const Program& program, const Function& function, Context& context)
      : program_{program}, function_{function}, context_{context}, r_{function.registers} {}

  Value execute(std::span<Value> arguments) {
    try {
      std::ranges::move(arguments, r_.from(0, arguments.size()).begin());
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
    const std::span<Value> arguments = r_.from(first, arityOf(builtin));
    Value result = applyBuiltin(context_, builtin, arguments);
    for (Value& argument : arguments) argument = {};
    return result;
  }

  Value invoke(FunctionId id, std::uint32_t first) {
    const Function& callee = program_.functions[id];
    context_.spend(effortToInvoke(callee));
    return callFunction(program_, id, r_.from(first, callee.parameters), context_);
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
  RegisterFrame r_;
  LoopCursor cursor_;
  std::size_t current_ = 0;
};

Value Activation::interpret() {
  const std::span<const Instruction> code = function_.code;
  for (std::size_t next = 0; next < code.size();) {
    current_ = next++;
    const auto [op, a, b, c] = code[current_];
    switch (op) {
      case Op::Constant: r_[a] = program_.constants[b]; break;
      case Op::Copy: r_[a] = r_[b]; break;
      case Op::Take: r_[a] = std::move(r_[b]); break;
      case Op::LoadSlot: r_[a] = context_.slot(SlotId{b}); break;
      case Op::TakeSlot: r_[a] = std::move(context_.editSlot(SlotId{b})); break;
      case Op::StoreSlot: context_.editSlot(SlotId{a}) = std::move(r_[b]); break;
      case Op::LoadKey: r_[a] = context_.key(); break;
      case Op::GetField: r_[a] = r_[b].field(c); break;
      case Op::SetField: r_[a].setField(b, r_[c]); break;
      case Op::MakeRecord: r_[a] = Value::record(r_.from(b, c)); break;
      case Op::MakeList: r_[a] = makeCollection(Kind::List, r_.from(b, c)); break;
      case Op::MakeSet: r_[a] = makeCollection(Kind::Set, r_.from(b, c)); break;
      case Op::MakeMap: r_[a] = makeCollection(Kind::Map, r_.from(b, c)); break;
      case Op::AddItem: r_[a].add(r_[b]); break;
      case Op::RemoveItem: removeItem(context_, r_[a], r_[b]); break;
      case Op::PutItem: r_[a].put(r_[b], r_[c]); break;
      case Op::Not: r_[a] = Value::boolean(!r_[b].asBool()); break;
      case Op::Negate: r_[a] = negate(r_[b]); break;
      case Op::Add: r_[a] = add(context_, r_[b], r_[c]); break;
      case Op::Subtract: r_[a] = subtract(r_[b], r_[c]); break;
      case Op::Multiply: r_[a] = multiply(r_[b], r_[c]); break;
      case Op::Divide: r_[a] = divide(r_[b], r_[c]); break;
      case Op::Remainder: r_[a] = remainder(r_[b], r_[c]); break;
      case Op::Equal: r_[a] = compare(r_[b], std::equal_to{}, r_[c]); break;
      case Op::NotEqual: r_[a] = compare(r_[b], std::not_equal_to{}, r_[c]); break;
      case Op::Less: r_[a] = compare(r_[b], std::less{}, r_[c]); break;
      case Op::LessEqual: r_[a] = compare(r_[b], std::less_equal{}, r_[c]); break;
      case Op::Format: r_[a] = toText(context_, program_, TypeId{c}, r_[b]); break;
      case Op::Apply: r_[a] = apply(static_cast<Builtin>(b), c); break;
      case Op::Invoke:
        r_[a] = invoke(FunctionId{b}, c);
        if (context_.handlerEnded()) return {};
        break;
      case Op::Jump: next = jumpTo(a); break;
      case Op::JumpIf: next = r_[b].asBool() ? jumpTo(a) : next; break;
      case Op::JumpUnless: next = r_[b].asBool() ? next : jumpTo(a); break;
      case Op::JumpIfNone: next = r_[b].isNone() ? jumpTo(a) : next; break;
      case Op::JumpIfSome: next = r_[b].isNone() ? next : jumpTo(a); break;
      case Op::Next: next = advance(r_[b], r_[b + 1], r_[c]) ? next : jumpTo(a); break;
      case Op::Return: return std::move(r_[a]);
      case Op::Now: r_[a] = Value::timestamp(context_.now()); break;
      case Op::NewId: r_[a] = Value::uuid(context_.newId()); break;
      case Op::Meta: r_[a] = context_.meta(static_cast<MetaField>(b)); break;
      case Op::InState: r_[a] = Value::boolean(context_.inState(StateId{b})); break;
      case Op::Succeeded: r_[a] = Value::boolean(context_.succeeded(MessageId{b})); break;
      case Op::Undone: r_[a] = Value::boolean(context_.undone(MessageId{b})); break;
      case Op::Publish: context_.publish(MessageId{a}, r_[b]); break;
      case Op::Send: context_.send(MessageId{a}, r_[b]); break;
      case Op::Reply: context_.reply(MessageId{a}, r_[b]); break;
      case Op::Call: context_.call(SiteId{a}, r_[b], r_[b + 1], r_[b + 2]); break;
      case Op::Commit: context_.commit(); break;
      case Op::Goto: context_.goTo(StateId{a}, r_[b], c); return endHandler();
      case Op::Compensate: context_.compensate(RollbackId{a}, r_[b]); return endHandler();
      case Op::Reject: context_.reject(r_[b]); return endHandler();
    }
  }
  return {};
}

Value callFunction(const Program& program, FunctionId id, std::span<Value> arguments, Context& context) {
  const Function& function = program.functions[id];
  if (arguments.size() != function.parameters) {
    throw Failure{
        fmt::format("a function of {} parameters was given {} arguments", function.parameters, arguments.size())};
  }
  if (function.native != nullptr) return function.native(context, arguments);
  return Activation{program, function, context}.execute(arguments);
}

}  // namespace

Value run(const Program& program, FunctionId function, std::span<Value> arguments, Context& context) {
  context.endHandler(false);
  Value result = callFunction(program, function, arguments, context);
  context.endHandler(false);
  return result;
}

}  // namespace skald
