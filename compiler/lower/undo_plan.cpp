#include "compiler/lower/undo_plan.hpp"

#include <algorithm>
#include <set>

namespace skald::compiler {
namespace {

/// Finds what an expression reads from the instance and the handler around it.
class FreeInputs {
 public:
  FreeInputs(const model::Model& model, std::vector<model::ExprId>& found) : model_{model}, found_{found} {}

  void collect(model::ExprId id) {
    const model::Expr& expr = model_.exprs[id];
    if (isInput(expr)) {
      found_.push_back(id);
      return;
    }
    if (const auto* access = std::get_if<model::IfPresent>(&expr.node)) bound_.insert(access->present);
    if (const auto* loop = std::get_if<model::Iterate>(&expr.node)) bound_.insert(loop->element);
    for (const model::ExprId operand : operandsOf(expr)) collect(operand);
  }

 private:
  /// A field of an input counts as one, since reading it cannot fail and it is less to store.
  [[nodiscard]] bool isInput(const model::Expr& expr) const {
    if (const auto* field = std::get_if<model::ReadField>(&expr.node)) return isInput(model_.exprs[field->record]);
    if (const auto* local = std::get_if<model::ReadLocal>(&expr.node)) return !bound_.contains(local->local);
    if (const auto* context = std::get_if<model::ReadContext>(&expr.node)) {
      return context->value != model::ContextValue::Result && context->value != model::ContextValue::Now;
    }
    return std::holds_alternative<model::ReadSlot>(expr.node) || std::holds_alternative<model::InState>(expr.node) ||
           std::holds_alternative<model::Succeeded>(expr.node) || std::holds_alternative<model::Undone>(expr.node);
  }

  const model::Model& model_;
  std::vector<model::ExprId>& found_;
  std::set<model::LocalId> bound_;
};

std::vector<std::vector<std::uint32_t>> findResultFields(const model::Model& model, const model::Message& command) {
  if (command.returns.empty() || !command.result) return {};
  if (command.returns.size() == 1 && model.messages[command.returns.front()].record == *command.result) return {};
  std::vector<std::vector<std::uint32_t>> positions;
  for (const model::MessageId reply : command.returns) {
    const std::vector<model::Field>& fields = model.recordOf(reply).fields;
    std::vector<std::uint32_t>& inReply = positions.emplace_back();
    for (const model::Field& shared : model.records[*command.result].fields) {
      const auto found = std::ranges::find(fields, shared.name, &model::Field::name);
      inReply.push_back(static_cast<std::uint32_t>(found - fields.begin()));
    }
  }
  return positions;
}

}  // namespace

UndoPlan planUndo(const model::Model& model, Inspector& inspector, const model::CallSite& site) {
  const model::ExprId whole = site.undo->value;
  UndoPlan plan{.readsResult = inspector.readsResult(whole)};
  if (!plan.readsResult) {
    plan.captures = {whole};
    return plan;
  }
  const auto* record = std::get_if<model::MakeRecord>(&model.exprs[whole].node);
  for (const model::ExprId field : record != nullptr ? record->fields : std::vector{whole}) {
    if (inspector.readsResult(field)) {
      FreeInputs{model, plan.captures}.collect(field);
      plan.capturesNow = plan.capturesNow || inspector.readsNow(field);
    } else {
      plan.captures.push_back(field);
    }
  }
  plan.resultFields = findResultFields(model, model.messages[site.command.message]);
  return plan;
}

}  // namespace skald::compiler
