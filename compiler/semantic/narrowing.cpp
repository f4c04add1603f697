#include "compiler/semantic/narrowing.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace skald::compiler::semantic {
namespace {

/// Every branch copies the facts, so their number is bounded; the oldest goes first.
constexpr std::size_t maxFacts = 64;

std::string slotPath(model::SlotId slot) { return fmt::format("s{};", slot.index); }
std::string localPath(model::LocalId local) { return fmt::format("l{};", local.index); }

std::string literalPath(const Value& value) { return value.isNone() ? "" : fmt::format("#{};", value.digest()); }

bool cannotBeNone(const model::Model& model, model::ExprId expr) {
  const auto* convert = std::get_if<model::Convert>(&model.exprs[expr].node);
  return model.typeOf(expr).kind != model::TypeKind::Optional ||
         (convert != nullptr && convert->conversion == model::Conversion::Wrap);
}

}  // namespace

std::string Narrowing::pathOf(model::ExprId expr) const {
  const auto& node = model_.exprs[expr].node;
  if (const auto* read = std::get_if<model::ReadSlot>(&node)) return slotPath(read->slot);
  if (const auto* read = std::get_if<model::ReadLocal>(&node)) {
    return aliases_.contains(read->local) ? aliases_.at(read->local) : localPath(read->local);
  }
  if (const auto* read = std::get_if<model::ReadConstant>(&node)) return fmt::format("k{};", read->constant.index);
  if (const auto* read = std::get_if<model::ReadContext>(&node)) {
    return read->value == model::ContextValue::NewId ? "" : fmt::format("c{};", static_cast<int>(read->value));
  }
  if (const auto* literal = std::get_if<model::Literal>(&node)) return literalPath(literal->value);
  if (const auto* chain = std::get_if<model::IfPresent>(&node)) return pathOf(chain->access);
  if (const auto* convert = std::get_if<model::Convert>(&node)) {
    const bool same =
        convert->conversion == model::Conversion::Wrap || convert->conversion == model::Conversion::Unwrap;
    return same ? pathOf(convert->operand) : "";
  }
  if (const auto* read = std::get_if<model::ReadField>(&node)) {
    const std::string record = pathOf(read->record);
    return record.empty() ? "" : fmt::format("{}{};", record, read->field);
  }
  if (const auto* index = std::get_if<model::Index>(&node)) {
    const std::string collection = pathOf(index->collection);
    const std::string key = pathOf(index->index);
    // Storing at `m[m.size()]` would change which entry that names.
    const bool isComputed = key.empty() || key.find('(') != std::string::npos;
    return collection.empty() || isComputed ? "" : fmt::format("{}[{}]", collection, key);
  }
  if (const auto* call = std::get_if<model::CallBuiltin>(&node)) {
    return pathOfCall(fmt::format("b{}", static_cast<int>(call->builtin)), call->arguments);
  }
  if (const auto* call = std::get_if<model::CallFunction>(&node)) {
    return pathOfCall(fmt::format("f{}", call->function.index), call->arguments);
  }
  return "";
}

std::string Narrowing::pathOfCall(const std::string& callee, const std::vector<model::ExprId>& arguments) const {
  std::string paths;
  for (const model::ExprId argument : arguments) {
    const std::string path = pathOf(argument);
    if (path.empty()) return "";
    paths += fmt::format("[{}]", path);
  }
  return fmt::format("{}({})", callee, paths);
}

bool Narrowing::isPresent(model::ExprId expr) const {
  return !facts_.empty() && std::ranges::find(facts_, pathOf(expr)) != facts_.end();
}

std::string Narrowing::adviceFor(model::ExprId expr, std::string_view written) const {
  if (pathOf(expr).empty()) return "name it with `let` and check that name with `!= none`";
  return fmt::format("check `{} != none` first", written);
}

void Narrowing::learnPresent(model::ExprId expr) {
  if (const auto* chain = std::get_if<model::IfPresent>(&model_.exprs[expr].node)) learnPresent(chain->subject);
  std::string path = pathOf(expr);
  if (path.empty() || std::ranges::find(facts_, path) != facts_.end()) return;
  if (facts_.size() == maxFacts) facts_.erase(facts_.begin());
  facts_.push_back(std::move(path));
}

void Narrowing::learnFrom(model::ExprId place, model::ExprId value) {
  if (model_.typeOf(place).kind == model::TypeKind::Optional && cannotBeNone(model_, value)) learnPresent(place);
}

void Narrowing::assume(model::ExprId condition, bool outcome) {
  const auto& node = model_.exprs[condition].node;
  if (const auto* negation = std::get_if<model::Unary>(&node)) return assume(negation->operand, !outcome);
  const auto* binary = std::get_if<model::Binary>(&node);
  if (binary == nullptr) return;
  if (binary->op == (outcome ? model::BinaryOperator::And : model::BinaryOperator::Or)) {
    assume(binary->left, outcome);
    assume(binary->right, outcome);
  } else if (binary->op == model::BinaryOperator::Equal || binary->op == model::BinaryOperator::NotEqual) {
    assumeComparison(*binary, outcome == (binary->op == model::BinaryOperator::Equal));
  }
}

/// A value is present if it differs from `none`, or equals something that cannot be `none`.
void Narrowing::assumeComparison(const model::Binary& comparison, bool equal) {
  for (const auto& [subject, other] :
       {std::pair{comparison.left, comparison.right}, {comparison.right, comparison.left}}) {
    const auto* literal = std::get_if<model::Literal>(&model_.exprs[other].node);
    if (equal) learnFrom(subject, other);
    if (!equal && literal != nullptr && literal->value.isNone()) learnPresent(subject);
  }
}

void Narrowing::forgetPath(const std::string& path) {
  std::erase_if(facts_, [&](const std::string& fact) { return fact.find(path) != std::string::npos; });
}

void Narrowing::forget(model::ExprId place) {
  // Two indexes that are written differently may be equal, so a change at one counts for the whole collection.
  for (model::ExprId part = place;;) {
    const std::vector<model::ExprId> operands = model::operandsOf(model_.exprs[part]);
    if (operands.empty()) break;
    if (std::holds_alternative<model::Index>(model_.exprs[part].node)) place = operands.front();
    part = operands.front();
    // As an index or an argument, the whole record counts.
    if (const std::string whole = pathOf(part); !whole.empty()) forgetPath(whole + "]");
  }
  forgetPath(pathOf(place));
}

void Narrowing::forget(model::SlotId slot) { forgetPath(slotPath(slot)); }

void Narrowing::forget(model::LocalId local) { forgetPath(localPath(local)); }

void Narrowing::alias(model::LocalId local, model::ExprId subject) {
  if (std::string path = pathOf(subject); !path.empty()) aliases_.emplace(local, std::move(path));
}

void Narrowing::meet(const Facts& other) {
  if (facts_ == other) return;
  std::erase_if(facts_, [&](const std::string& fact) { return std::ranges::find(other, fact) == other.end(); });
}

}  // namespace skald::compiler::semantic
