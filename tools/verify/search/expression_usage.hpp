#pragma once

#include <map>

#include "compiler/model/model.hpp"
#include "tools/verify/search/usage.hpp"

namespace skald::verify {

namespace model = compiler::model;

/// Records how values flow through expressions and the functions that they call.
class ExpressionUsage {
 public:
  using Place = Usage::Place;

  ExpressionUsage(const model::Model& model, Usage& usage) : model_{model}, usage_{usage} {}

  void enter(const model::Saga& saga) { saga_ = &saga; }
  Place trace(model::ExprId id);
  Place local(model::LocalId id);
  Place slot(model::SlotId id);
  Place field(model::RecordId record, std::uint32_t position);

  void copy(Place from, Place to);
  /// An operand of arithmetic. A constant there is no value worth trying.
  void calculate(model::BinaryOperator op, model::ExprId operand, bool isRight, Place result);
  /// Adds the scalars in `value` to the constants, or the test data, of the place and of the fields inside it.
  void note(Place place, model::TypeId type, const Value& value, std::vector<Value> Kinship::* list);
  [[nodiscard]] std::optional<Value> constantOf(model::ExprId id) const;

 private:
  [[nodiscard]] bool isConstant(model::ExprId id) const;
  void compare(Place left, Place right, unsigned roles);
  void compareFields(model::TypeId type);
  void give(Place place, unsigned roles) { usage_.kinship(place).roles |= roles; }
  void pass(model::ExprId operand, Place result) { copy(trace(operand), result); }

  void flow(const auto& /*node*/, const model::Expr& expr, Place result) {
    for (const model::ExprId operand : model::operandsOf(expr)) pass(operand, result);
  }
  void flow(const model::ReadLocal& node, const model::Expr& expr, Place result);
  void flow(const model::ReadSlot& node, const model::Expr& expr, Place result);
  void flow(const model::ReadContext& node, const model::Expr& expr, Place result);
  void flow(const model::Succeeded& node, const model::Expr& expr, Place result);
  void flow(const model::Undone& node, const model::Expr& expr, Place result);
  void flow(const model::ReadField& node, const model::Expr& expr, Place result);
  void flow(const model::IfPresent& node, const model::Expr& expr, Place result);
  void flow(const model::Index& node, const model::Expr& expr, Place result);
  void flow(const model::Binary& node, const model::Expr& expr, Place result);
  void flow(const model::Conditional& node, const model::Expr& expr, Place result);
  void flow(const model::Interpolate& node, const model::Expr& expr, Place result);
  void flow(const model::MakeRecord& node, const model::Expr& expr, Place result);
  void flow(const model::CallFunction& node, const model::Expr& expr, Place result);
  void flow(const model::CallBuiltin& node, const model::Expr& expr, Place result);
  void flow(const model::Iterate& node, const model::Expr& expr, Place result);

  const model::Model& model_;
  Usage& usage_;
  const model::Saga* saga_ = nullptr;
  std::map<model::ExprId, Place> expressions_;
  std::map<model::LocalId, Place> locals_;
};

}  // namespace skald::verify
