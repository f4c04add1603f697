#include "runtime/core/step/split_guard.hpp"

#include <vector>

#include "runtime/core/failure.hpp"
#include "runtime/core/operations.hpp"

namespace skald::stepping {
namespace {

/// Runs code that has no jumps, and follows where each value comes from.
class GuardSplitter {
 public:
  GuardSplitter(const Program& program, std::span<const Value> data) : program_{program}, data_{data} {}

  std::optional<SplitGuard> run(const Function& guard, const Value& message) {
    if (guard.parameters == 0) return std::nullopt;
    registers_.resize(guard.registers);
    registers_.front() = {message, fromMessage};
    for (const Instruction& instruction : guard.code) {
      if (instruction.op == Op::Return) return conclude(registers_[instruction.a]);
      std::optional<Traced> result = compute(instruction);
      if (!result) break;
      registers_[instruction.a] = std::move(*result);
    }
    return std::nullopt;
  }

 private:
  static constexpr unsigned fromMessage = 1, fromData = 2, fromComparison = 4;

  struct Traced {
    Value value;
    unsigned sources = 0;
  };

  std::optional<Traced> compute(const Instruction& instruction) {
    const auto [op, a, b, c] = instruction;
    switch (op) {
      case Op::Constant: return Traced{program_.constants[b]};
      case Op::LoadSlot: return Traced{data_[b], fromData};
      case Op::Copy: return registers_[b];
      case Op::GetField: return Traced{registers_[b].value.field(c), registers_[b].sources};
      case Op::Not: return Traced{Value::boolean(!registers_[b].value.asBool()), registers_[b].sources};
      case Op::Add:
      case Op::Subtract: return calculate(op, registers_[b], registers_[c]);
      case Op::Equal:
      case Op::NotEqual:
      case Op::Less:
      case Op::LessEqual: return compare(op, registers_[b], registers_[c]);
      default: return std::nullopt;
    }
  }

  static std::optional<Traced> calculate(Op op, const Traced& left, const Traced& right) {
    if (!isScalar(left.value)) return std::nullopt;
    return Traced{op == Op::Add ? add(left.value, right.value) : subtract(left.value, right.value),
                  left.sources | right.sources};
  }

  std::optional<Traced> compare(Op op, const Traced& left, const Traced& right) {
    const Traced& ofMessage = left.sources == fromMessage ? left : right;
    const Traced& ofData = left.sources == fromMessage ? right : left;
    if (split_ || ofMessage.sources != fromMessage || (ofData.sources & ~fromData) != 0) return std::nullopt;
    split_ = {ofMessage.value, ofData.value};
    const auto order = left.value <=> right.value;
    const bool holds = op == Op::Equal      ? std::is_eq(order)
                       : op == Op::NotEqual ? std::is_neq(order)
                       : op == Op::Less     ? std::is_lt(order)
                                            : std::is_lteq(order);
    return Traced{Value::boolean(holds), fromComparison};
  }

  std::optional<SplitGuard> conclude(const Traced& result) {
    if (!split_ || result.sources != fromComparison) return std::nullopt;
    split_->holds = result.value.asBool();
    return std::move(split_);
  }

  /// Joining strings or lists would take effort that is not counted here.
  static bool isScalar(const Value& value) {
    return value.isNumber() || value.kind() == Kind::Timestamp || value.kind() == Kind::Duration;
  }

  const Program& program_;
  std::span<const Value> data_;
  std::vector<Traced> registers_;
  std::optional<SplitGuard> split_;
};

}  // namespace

std::optional<SplitGuard> splitGuard(const Program& program, FunctionId guard, const Value& message,
                                     std::span<const Value> data) {
  try {
    return GuardSplitter{program, data}.run(program.functions[guard], message);
  } catch (const Failure&) {
    return std::nullopt;
  }
}

}  // namespace skald::stepping
