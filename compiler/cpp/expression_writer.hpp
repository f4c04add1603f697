#pragma once

#include <deque>
#include <functional>
#include <map>

#include "compiler/cpp/code.hpp"
#include "compiler/cpp/saga_names.hpp"

namespace skald::compiler::cpp {

/// Writes the C++ of the expressions of one function. It computes what the function's bytecode does in the same order,
/// and spends the same effort, so it must be given the expressions in the order of that bytecode.
class ExpressionWriter {
 public:
  ExpressionWriter(SagaNames& saga, FunctionId function);

  Composer composer;

  [[nodiscard]] std::uint32_t lineOf(Span span) const;
  [[nodiscard]] Form formOf(model::TypeId type) const { return cpp::formOf(model_.types[type].kind); }
  /// Gives the local a name. One that may be unassigned stays boxed.
  const Code& declare(model::LocalId local, bool mayBeUnassigned = false);
  void bind(model::ContextValue value, std::string text) { context_[value] = std::move(text); }
  /// The expression is not computed, but read from there.
  void substitute(model::ExprId expr, std::string text) { substitutes_[expr] = std::move(text); }

  /// In whichever form comes most directly.
  [[nodiscard]] Code write(model::ExprId expr);
  [[nodiscard]] Code write(model::ExprId expr, Form form) { return convert(write(expr), form); }
  [[nodiscard]] Code boxed(model::ExprId expr) { return write(expr, Form::Boxed); }
  [[nodiscard]] std::vector<Code> boxed(const std::vector<model::ExprId>& exprs);
  [[nodiscard]] Code literal(const Value& value, model::TypeId type);
  [[nodiscard]] Code now(std::uint32_t line);
  [[nodiscard]] Code record(std::vector<Code> fields, std::uint32_t line, std::string_view label = {});
  /// `form` is that of both operands' type, or `Boxed`.
  [[nodiscard]] Code arithmetic(model::BinaryOperator op, Code left, Code right, Form form, std::uint32_t line);
  [[nodiscard]] Code invoke(FunctionId function, const std::vector<model::ExprId>& arguments, Form result,
                            std::uint32_t line);
  /// Runs what `body` gives for each element of the collection as it is now.
  [[nodiscard]] Lines loop(model::LocalId element, model::ExprId collection, std::uint32_t line,
                           const std::function<Lines(const Code& element)>& body);

 private:
  /// Where an expression stands.
  struct Site {
    model::TypeId type;
    std::uint32_t line;
  };

  [[nodiscard]] Form formOf(model::ExprId expr) const { return formOf(model_.exprs[expr].type); }
  [[nodiscard]] Code builtin(Builtin which, std::vector<Code> arguments, std::uint32_t line);
  [[nodiscard]] Code member(Code whole, std::string_view access, Form form, std::uint32_t line);
  [[nodiscard]] Code collection(std::string_view kind, const std::vector<model::ExprId>& items, std::uint32_t line);
  [[nodiscard]] Code comparison(model::BinaryOperator op, Code left, Code right, Form form, std::uint32_t line);
  [[nodiscard]] Code orElse(const model::Binary& node, Site site);
  [[nodiscard]] Lines step(const model::Iterate& node, const std::string& target, const Code& element, Site site);

  Code write(const model::Literal& node, Site site) { return literal(node.value, site.type); }
  Code write(const model::ReadConstant& node, Site site);
  Code write(const model::ReadLocal& node, Site /*site*/) { return locals_.at(node.local); }
  Code write(const model::ReadSlot& node, Site site);
  Code write(const model::ReadContext& node, Site site);
  Code write(const model::InState& node, Site site);
  Code write(const model::Succeeded& node, Site site);
  Code write(const model::Undone& node, Site site);
  Code write(const model::ReadField& node, Site site);
  Code write(const model::IfPresent& node, Site site);
  Code write(const model::Index& node, Site site);
  Code write(const model::Unary& node, Site site);
  Code write(const model::Binary& node, Site site);
  Code write(const model::Conditional& node, Site site);
  Code write(const model::Convert& node, Site site);
  Code write(const model::Interpolate& node, Site site);
  Code write(const model::MakeCollection& node, Site site);
  Code write(const model::MakeMap& node, Site site);
  Code write(const model::MakeRecord& node, Site site);
  Code write(const model::CallFunction& node, Site site);
  Code write(const model::CallBuiltin& node, Site site);
  Code write(const model::Iterate& node, Site site);

  SagaNames& saga_;
  const model::Model& model_;
  std::deque<std::uint64_t> loopEfforts_;  // of the loops that are not yet written
  std::map<model::LocalId, Code> locals_;
  std::map<model::ContextValue, std::string> context_;
  std::map<model::ExprId, std::string> substitutes_;
};

/// As in `1 /* lines */`.
[[nodiscard]] std::string fieldNumber(const model::Model& model, const model::ReadField& node);

}  // namespace skald::compiler::cpp
