#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/model/model.hpp"

namespace skald::compiler::semantic {

/// Which optional values are known not to be `none` at one point of a body.
class Narrowing {
 public:
  /// Each names a variable with fields or indexes, such as `order.address` or `prices[sku]`, or a call on such.
  using Facts = std::vector<std::string>;

  explicit Narrowing(const model::Model& model) : model_{model} {}

  [[nodiscard]] bool isPresent(model::ExprId expr) const;
  /// How to show that it is present.
  [[nodiscard]] std::string adviceFor(model::ExprId expr, std::string_view written) const;
  void learnPresent(model::ExprId expr);
  /// Learns that `place` is present if the value just stored there must be.
  void learnFrom(model::ExprId place, model::ExprId value);
  /// Learns what follows from a condition having this outcome.
  void assume(model::ExprId condition, bool outcome);
  /// Forgets all that an assignment to `place` may change.
  void forget(model::ExprId place);
  void forget(model::SlotId slot);
  void forget(model::LocalId local);
  /// Notes that `local` stands for the content of `subject`, as it does after `?.`.
  void alias(model::LocalId local, model::ExprId subject);

  [[nodiscard]] const Facts& facts() const { return facts_; }
  void restore(Facts facts) { facts_ = std::move(facts); }
  /// Keeps only what also holds on another path to this point.
  void meet(const Facts& other);

 private:
  /// Empty if the expression is no path.
  [[nodiscard]] std::string pathOf(model::ExprId expr) const;
  [[nodiscard]] std::string pathOfCall(const std::string& callee, const std::vector<model::ExprId>& arguments) const;
  void assumeComparison(const model::Binary& comparison, bool equal);
  void forgetPath(const std::string& path);

  const model::Model& model_;
  Facts facts_;
  std::map<model::LocalId, std::string> aliases_;
};

}  // namespace skald::compiler::semantic
