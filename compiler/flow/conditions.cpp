#include "compiler/flow/conditions.hpp"

#include <fmt/format.h>

namespace skald::compiler::flow {
namespace {

using model::BinaryOperator;

constexpr std::size_t mostTests = 64;
constexpr std::size_t mostTrials = 1024;

/// What tells a node from others of its kind, apart from its operands.
struct NodeDetail {
  const model::Model& model;
  ExprId self;

  std::string operator()(const model::Literal& node) const { return fmt::to_string(node.value.digest()); }
  std::string operator()(const model::ReadConstant& node) const { return fmt::to_string(node.constant.index); }
  std::string operator()(const model::ReadSlot& node) const { return fmt::to_string(node.slot.index); }
  std::string operator()(const model::InState& node) const { return fmt::to_string(node.state.index); }
  std::string operator()(const model::Succeeded& node) const { return fmt::to_string(node.command.index); }
  std::string operator()(const model::Undone& node) const { return fmt::to_string(node.command.index); }
  std::string operator()(const model::ReadField& node) const { return fmt::to_string(node.field); }
  std::string operator()(const model::CallFunction& node) const { return fmt::to_string(node.function.index); }
  std::string operator()(const model::CallBuiltin& node) const { return numberOf(node.builtin); }
  std::string operator()(const model::Unary& node) const { return numberOf(node.op); }
  std::string operator()(const model::Binary& node) const { return numberOf(node.op); }
  std::string operator()(const model::Convert& node) const { return numberOf(node.conversion); }
  std::string operator()(const model::Iterate& node) const { return numberOf(node.iteration); }
  std::string operator()(const model::ReadContext& node) const {
    return node.value == model::ContextValue::NewId ? fmt::format("new{}", self.index) : numberOf(node.value);
  }
  /// Each item has its own local for the one message that they are all offered.
  std::string operator()(const model::ReadLocal& node) const {
    const model::Type& type = model.types[model.locals[node.local].type];
    const bool isMessage = type.kind == model::TypeKind::Record && model.records[type.record].message;
    return isMessage ? fmt::format("message{}", type.record.index) : fmt::to_string(node.local.index);
  }
  std::string operator()(const auto&) const { return {}; }

  static std::string numberOf(auto value) { return fmt::to_string(static_cast<int>(value)); }
};

/// Equal for expressions that are written alike.
std::string spellingOf(const model::Model& model, ExprId id) {
  const model::Expr& expr = model.exprs[id];
  std::string text = fmt::format("({}:{}", expr.node.index(), std::visit(NodeDetail{model, id}, expr.node));
  for (const ExprId operand : model::operandsOf(expr)) text += spellingOf(model, operand);
  return text + ')';
}

/// Named constants are left out: a program stays right when one of them is set to switch a branch off.
std::optional<Value> literalOf(const model::Model& model, ExprId id) {
  const auto& node = model.exprs[id].node;
  if (const auto* literal = std::get_if<model::Literal>(&node)) return literal->value;
  const auto* convert = std::get_if<model::Convert>(&node);
  if (convert == nullptr || convert->conversion != model::Conversion::IntToDecimal) return std::nullopt;
  const auto inner = literalOf(model, convert->operand);
  return inner ? std::optional{Value::decimal(Decimal{inner->asInt()})} : std::nullopt;
}

bool isComparison(BinaryOperator op) { return op >= BinaryOperator::Equal && op <= BinaryOperator::GreaterEqual; }

bool compares(BinaryOperator op, int order) {
  switch (op) {
    case BinaryOperator::Equal: return order == 0;
    case BinaryOperator::NotEqual: return order != 0;
    case BinaryOperator::Less: return order < 0;
    case BinaryOperator::LessEqual: return order <= 0;
    case BinaryOperator::Greater: return order > 0;
    default: return order >= 0;
  }
}

/// Tries every way in which the compared expressions can lie among the literals that they are compared with.
class Trials {
 public:
  Trials(const model::Model& model, std::span<const Test> tests) : model_{model}, tests_{tests} {
    for (const Test& test : tests) collect(test.condition);
  }

  Possibility run() {
    Possibility result;
    std::size_t trials = 1;
    for (auto& [spelling, unknown] : unknowns_) {
      result.unknowns.push_back(unknown.expr);
      unknown.places = placesOf(unknown);
      trials *= unknown.places.size();
      if (trials > mostTrials) return result;
    }
    for (std::size_t trial = 0; trial < trials && !result.shown; ++trial) {
      std::size_t rest = trial;
      for (auto& [spelling, unknown] : unknowns_) {
        unknown.place = unknown.places[rest % unknown.places.size()];
        rest /= unknown.places.size();
      }
      result.shown = std::ranges::all_of(tests_, [&](const Test& test) { return holds(test.condition) == test.holds; });
    }
    result.excluded = !result.shown;
    return result;
  }

 private:
  /// Place `2i + 1` is mark `i`; the even places lie between the marks.
  struct Unknown {
    ExprId expr;
    std::set<Value> marks;
    std::vector<int> places;
    int place = 0;
  };
  struct Atom {
    Unknown* unknown = nullptr;
    Value mark;
    BinaryOperator op = BinaryOperator::Equal;
    int sign = 1;
  };

  void collect(ExprId id) {
    const auto& node = model_.exprs[id].node;
    const auto* binary = std::get_if<model::Binary>(&node);
    if (const auto* unary = std::get_if<model::Unary>(&node)) {
      collect(unary->operand);
    } else if (binary != nullptr && (binary->op == BinaryOperator::And || binary->op == BinaryOperator::Or)) {
      collect(binary->left);
      collect(binary->right);
    } else if (binary != nullptr && isComparison(binary->op)) {
      collectComparison(id, *binary);
    } else if (!std::holds_alternative<model::Literal>(node)) {
      addAtom(id, id, spellingOf(model_, id), {nullptr, Value::boolean(true)});
    }
  }

  void collectComparison(ExprId id, const model::Binary& binary) {
    const std::string left = spellingOf(model_, binary.left);
    const std::string right = spellingOf(model_, binary.right);
    if (const auto mark = literalOf(model_, binary.right)) {
      addAtom(id, binary.left, left, {nullptr, *mark, binary.op, 1});
    } else if (const auto leftMark = literalOf(model_, binary.left)) {
      addAtom(id, binary.right, right, {nullptr, *leftMark, binary.op, -1});
    } else {
      addAtom(id, id, std::min(left, right) + std::max(left, right), {nullptr, {}, binary.op, left < right ? 1 : -1});
    }
  }

  void addAtom(ExprId id, ExprId subject, const std::string& spelling, Atom atom) {
    atom.unknown = &unknowns_.try_emplace(spelling, Unknown{subject}).first->second;
    atom.unknown->marks.insert(atom.mark);
    atoms_.emplace(id, std::move(atom));
  }

  std::vector<int> placesOf(Unknown& unknown) const {
    const model::Type& type = model_.typeOf(unknown.expr);
    const bool isTruth = type.kind == model::TypeKind::Bool && unknown.marks.begin()->kind() == Kind::Bool;
    if (isTruth) unknown.marks = {Value::boolean(false), Value::boolean(true)};
    if (type.kind == model::TypeKind::Enum) {
      for (std::uint32_t index = 0; index < model_.enums[type.enumeration].cases.size(); ++index) {
        unknown.marks.insert(Value::enumCase(index));
      }
    }
    const bool onlyMarks = isTruth || type.kind == model::TypeKind::Enum;
    std::vector<int> places;
    const Value* previous = nullptr;
    int place = 0;
    for (const Value& mark : unknown.marks) {
      const bool adjacent = previous != nullptr && previous->kind() == Kind::Int && mark.kind() == Kind::Int &&
                            previous->asInt() + 1 == mark.asInt();
      if (!onlyMarks && !adjacent) places.push_back(place);
      places.push_back(place + 1);
      place += 2;
      previous = &mark;
    }
    if (!onlyMarks) places.push_back(place);
    return places;
  }

  [[nodiscard]] bool holds(ExprId id) const {
    if (const auto found = atoms_.find(id); found != atoms_.end()) {
      const Atom& atom = found->second;
      const std::set<Value>& marks = atom.unknown->marks;
      const auto markPlace = static_cast<int>(2 * std::distance(marks.begin(), marks.find(atom.mark)) + 1);
      return compares(atom.op, atom.sign * (atom.unknown->place - markPlace));
    }
    const auto& node = model_.exprs[id].node;
    if (const auto* literal = std::get_if<model::Literal>(&node)) return literal->value.asBool();
    if (const auto* unary = std::get_if<model::Unary>(&node)) return !holds(unary->operand);
    const auto& binary = std::get<model::Binary>(node);
    if (binary.op == BinaryOperator::And) return holds(binary.left) && holds(binary.right);
    return holds(binary.left) || holds(binary.right);
  }

  const model::Model& model_;
  std::span<const Test> tests_;
  std::map<std::string, Unknown> unknowns_;
  std::map<ExprId, Atom> atoms_;
};

}  // namespace

Possibility possibilityOf(const model::Model& model, std::span<const Test> tests) {
  return tests.size() > mostTests ? Possibility{} : Trials{model, tests}.run();
}

bool oneAlwaysFits(const model::Model& model, std::span<const OwnedItem> items) {
  std::vector<Test> allFail;
  for (const OwnedItem& owned : items) {
    const auto condition = conditionOf(*owned.item);
    if (!condition) return true;
    if (!is<model::OnAll>(*owned.item)) allFail.push_back({*condition, false});
  }
  return !allFail.empty() && possibilityOf(model, allFail).excluded;
}

bool mayRunThrough(const Shape& shape, const Block& block) {
  const Outline& outline = shape.outlineOf(block);
  if (!outline.mayFinish) return false;
  std::vector<Test> allMissed;
  for (const Ending& ending : outline.endings) {
    if (ending.tests.size() == 1 && !ending.inLoop)
      allMissed.push_back({ending.tests[0].condition, !ending.tests[0].holds});
  }
  return allMissed.empty() || !possibilityOf(shape.model, allMissed).excluded;
}

}  // namespace skald::compiler::flow
