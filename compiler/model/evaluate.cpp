#include "compiler/model/evaluate.hpp"

#include <map>

#include "compiler/model/runtime_types.hpp"
#include "runtime/core/failure.hpp"
#include "runtime/core/operations.hpp"
#include "runtime/core/value_text.hpp"

namespace skald::compiler::model {
namespace {

class Evaluator {
 public:
  Evaluator(const Model& model, const std::optional<Value>& now, std::size_t& effort)
      : model_{model}, now_{now}, effort_{effort} {}

  Result<Value> run(ExprId id) {
    try {
      return compute(id);
    } catch (const Refused& refusal) {
      return refusal.problem;
    } catch (const Failure& failure) {
      return Problem{"failed", failure.what()};
    }
  }

 private:
  static constexpr std::size_t maxDepth = 600;
  static constexpr std::size_t maxEffort = 2'000'000;
  static constexpr std::size_t bytesPerEffort = 64;

  Value compute(ExprId id) {
    spend(1);
    if (++depth_ > maxDepth) throw Refused{{"too_costly", "its functions nest too deeply"}};
    const Expr& expr = model_.exprs[id];
    Value value = std::visit([&](const auto& node) { return of(node, expr); }, expr.node);
    --depth_;
    return value;
  }

  void spend(std::size_t effort) {
    if (effort > maxEffort - effort_) throw Refused{{"too_costly", "it takes too long"}};
    effort_ += effort;
  }
  Value paidFor(Value value) {
    spend(value.weight() / bytesPerEffort);
    return value;
  }
  std::vector<Value> computeAll(const std::vector<ExprId>& ids) {
    std::vector<Value> values;
    values.reserve(ids.size());
    for (const ExprId id : ids) values.push_back(compute(id));
    return values;
  }
  [[nodiscard]] Value emptyLike(const Expr& expr) const {
    return Value::collection(runtimeKind(model_.types[expr.type].kind));
  }
  [[noreturn]] static void notConstant() { throw Refused{{"not_constant", "it is known only when a saga runs"}}; }

  static Value of(const auto& /*node*/, const Expr& /*expr*/) { notConstant(); }
  static Value of(const Invalid& /*node*/, const Expr& /*expr*/) { throw Refused{{"invalid", "it holds an error"}}; }
  static Value of(const Literal& node, const Expr& /*expr*/) { return node.value; }
  Value of(const ReadConstant& node, const Expr& /*expr*/) { return model_.constants[node.constant].value; }
  Value of(const ReadLocal& node, const Expr& /*expr*/) {
    if (!locals_.contains(node.local)) notConstant();
    return locals_[node.local];
  }
  Value of(const ReadContext& node, const Expr& /*expr*/) {
    if (node.value != ContextValue::Now || !now_) notConstant();
    return *now_;
  }
  Value of(const ReadField& node, const Expr& /*expr*/) { return compute(node.record).field(node.field); }
  Value of(const IfPresent& node, const Expr& /*expr*/) {
    Value subject = compute(node.subject);
    if (subject.isNone()) return subject;
    locals_[node.present] = std::move(subject);
    return compute(node.access);
  }
  Value of(const Index& node, const Expr& /*expr*/) {
    return applyBuiltin(Builtin::Index, computeAll({node.collection, node.index}));
  }
  Value of(const Unary& node, const Expr& /*expr*/) {
    const Value operand = compute(node.operand);
    return node.op == UnaryOperator::Not ? Value::boolean(!operand.asBool()) : negate(operand);
  }
  Value of(const Binary& node, const Expr& /*expr*/) {
    Value left = compute(node.left);
    switch (node.op) {
      case BinaryOperator::And: return left.asBool() ? compute(node.right) : left;
      case BinaryOperator::Or: return left.asBool() ? left : compute(node.right);
      case BinaryOperator::OrElse: return left.isNone() ? compute(node.right) : left;
      default: return combine(node.op, paidFor(left), paidFor(compute(node.right)));
    }
  }
  static Value combine(BinaryOperator op, const Value& left, const Value& right) {
    switch (op) {
      case BinaryOperator::Add: return add(left, right);
      case BinaryOperator::Subtract: return subtract(left, right);
      case BinaryOperator::Multiply: return multiply(left, right);
      case BinaryOperator::Divide: return divide(left, right);
      case BinaryOperator::Remainder: return remainder(left, right);
      case BinaryOperator::Equal: return Value::boolean(left == right);
      case BinaryOperator::NotEqual: return Value::boolean(left != right);
      case BinaryOperator::Less: return Value::boolean(left < right);
      case BinaryOperator::LessEqual: return Value::boolean(left <= right);
      case BinaryOperator::Greater: return Value::boolean(left > right);
      case BinaryOperator::GreaterEqual: return Value::boolean(left >= right);
      default: return applyBuiltin(Builtin::Contains, std::array{right, left});
    }
  }
  Value of(const Conditional& node, const Expr& /*expr*/) {
    return compute(compute(node.condition).asBool() ? node.whenTrue : node.whenFalse);
  }
  Value of(const Convert& node, const Expr& /*expr*/) {
    Value operand = compute(node.operand);
    if (node.conversion == Conversion::IntToDecimal) return Value::decimal(operand.asInt());
    if (node.conversion != Conversion::ToText) return operand;
    const skald::TypeId type = types_.of(model_.exprs[node.operand].type);
    return Value::string(plainText(program_, type, paidFor(operand)));
  }
  Value of(const Interpolate& node, const Expr& /*expr*/) {
    std::string text;
    for (const ExprId part : node.parts) text += paidFor(compute(part)).asText();
    return Value::string(text);
  }
  Value of(const MakeCollection& node, const Expr& expr) {
    Value collection = emptyLike(expr);
    for (const ExprId element : node.elements) collection.add(compute(element));
    return collection;
  }
  Value of(const MakeMap& node, const Expr& expr) {
    Value map = emptyLike(expr);
    for (const auto& [key, value] : node.entries) map.put(compute(key), compute(value));
    return map;
  }
  Value of(const MakeRecord& node, const Expr& /*expr*/) { return Value::record(computeAll(node.fields)); }
  Value of(const CallFunction& node, const Expr& /*expr*/) {
    const Function& function = model_.functions[node.function];
    std::vector<Value> arguments = computeAll(node.arguments);
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      locals_[function.parameters[index]] = std::move(arguments[index]);
    }
    return compute(function.body);
  }
  Value of(const CallBuiltin& node, const Expr& /*expr*/) {
    const std::vector<Value> arguments = computeAll(node.arguments);
    if (node.builtin == Builtin::Range && arguments[0].asInt() > 0)
      spend(static_cast<std::size_t>(arguments[0].asInt()));
    if (node.builtin != Builtin::Size) paidFor(arguments[0]);
    return paidFor(applyBuiltin(node.builtin, arguments));
  }
  Value of(const Iterate& node, const Expr& expr) {
    const Value collection = compute(node.collection);
    const bool collects = node.iteration == Iteration::Map || node.iteration == Iteration::Filter;
    Value collected = collects ? emptyLike(expr) : Value{};
    std::int64_t matches = 0;
    for (std::int64_t position = 0; position < static_cast<std::int64_t>(collection.size()); ++position) {
      locals_[node.element] = collection.item(position);
      Value body = compute(node.body);
      if (node.iteration == Iteration::Map) {
        collected.add(std::move(body));
      } else if (body.asBool()) {
        if (node.iteration == Iteration::Any) return body;
        if (collects) collected.add(collection.item(position));
        ++matches;
      } else if (node.iteration == Iteration::All) {
        return body;
      }
    }
    if (collects) return collected;
    return node.iteration == Iteration::Count ? Value::integer(matches)
                                              : Value::boolean(node.iteration == Iteration::All);
  }

  const Model& model_;
  const std::optional<Value>& now_;
  std::size_t& effort_;
  Program program_;
  RuntimeTypes::Ids typeIds_;
  RuntimeTypes types_{model_, program_, typeIds_};
  std::map<LocalId, Value> locals_;  // No function reaches itself, so one place for each local is enough.
  std::size_t depth_ = 0;
};

}  // namespace

Result<Value> evaluate(const Model& model, ExprId expr, const std::optional<Value>& now) {
  std::size_t effort = 0;
  return Evaluator{model, now, effort}.run(expr);
}

Result<Value> evaluateSharing(const Model& model, ExprId expr, std::size_t& effort) {
  return Evaluator{model, std::nullopt, effort}.run(expr);
}

}  // namespace skald::compiler::model
