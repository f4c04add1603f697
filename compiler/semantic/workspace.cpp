#include "compiler/semantic/workspace.hpp"

#include "compiler/model/evaluate.hpp"

namespace skald::compiler::semantic {

Workspace::Workspace(model::Model& target, const Sources& files, Diagnostics& diagnostics)
    : model{target}, sources{files}, diagnostics_{diagnostics} {
  for (std::size_t kind = 0; kind < model::scalarNames.size(); ++kind) intern({.kind = static_cast<TypeKind>(kind)});
}

Diagnostic& Workspace::report(Diagnostic diagnostic) {
  if (muted_ > 0 || echoes.mayBeEcho(diagnostic)) return dropped_ = {};
  if (++errors_ == maxErrors + 1) {
    diagnostics_.push_back({.code = Code::LimitExceeded,
                            .span = diagnostic.span,
                            .message = fmt::format("there are more than {} errors; the rest are left out", maxErrors)});
  }
  if (errors_ > maxErrors) return dropped_ = {};
  return diagnostics_.emplace_back(std::move(diagnostic));
}

Diagnostic& Workspace::duplicate(const ast::Name& name, Span first) {
  Diagnostic& diagnostic = error(Code::DuplicateName, name.span, "`{}` is declared twice", name.text);
  diagnostic.labels.push_back({first, "it is also declared here"});
  diagnostic.help = "rename or remove one of them";
  return diagnostic;
}

std::string Workspace::quote(Span span) const {
  constexpr std::size_t longest = 60;
  const std::string_view text = textOf(sources, span);
  return text.size() > longest || text.find_first_of("\r\n") != std::string_view::npos ? "..." : std::string{text};
}

TypeId Workspace::intern(const model::Type& type) {
  const bool hasElement = type.kind >= TypeKind::Optional && type.kind <= TypeKind::Map;
  if (hasElement && type.element == unknownType) return unknownType;
  const auto [entry, added] = typeIds_.try_emplace(type);
  if (added) {
    entry->second = model.types.add(type);
    typeDepths_.push_back(hasElement ? typeDepths_[type.element.index] + (type.kind != TypeKind::Optional ? 1 : 0) : 0);
  }
  return entry->second;
}

TypeId Workspace::optionalOf(TypeId type) {
  return isOptional(type) ? type : intern({.kind = TypeKind::Optional, .element = type});
}

TypeId Workspace::mapOf(TypeId key, TypeId value) {
  return key == unknownType ? unknownType : intern({.kind = TypeKind::Map, .element = value, .key = key});
}

bool Workspace::isSequence(TypeId type) const {
  return kindOf(type) == TypeKind::List || kindOf(type) == TypeKind::Set;
}

bool Workspace::canBeKey(TypeId type) const { return type < jsonType || kindOf(type) == TypeKind::Enum; }

TypeId Workspace::bounded(TypeId type, Span span) {
  if (typeDepths_[type.index] <= maxDeclarationDepth) return type;
  error(Code::LimitExceeded, span, "this type nests more than {} levels deep", maxDeclarationDepth);
  return unknownType;
}

model::RecordId Workspace::addRecord(model::Declared declared) {
  const model::RecordId record = model.records.add({std::move(declared)});
  model.records[record].type = intern({.kind = TypeKind::Record, .record = record});
  return record;
}

void Workspace::addField(model::RecordId record, model::Field field) {
  model::Record& row = model.records[record];
  std::uint32_t& depth = typeDepths_[row.type.index];
  depth = std::max(depth, typeDepths_[field.type.index] + 1);
  members_[row.type].emplace(field.name, row.fields.size());
  row.fields.push_back(std::move(field));
}

std::optional<Value> Workspace::fold(ExprId expr) {
  if (foldingStopped_ || typeOf(expr) == unknownType) return std::nullopt;
  Result<Value> value = model::evaluateSharing(model, expr, foldingEffort_);
  if (value) return std::move(*value);
  const Problem& problem = value.problem();
  if (problem.code == "not_constant") {
    error(Code::NotConstant, spanOf(expr), "this must be a constant, but {}", problem.message);
  } else if (problem.code != "invalid") {
    error(Code::ConstantFails, spanOf(expr), "this constant cannot be computed: {}", problem.message);
    foldingStopped_ = problem.code == "too_costly";
  }
  return std::nullopt;
}

std::optional<Value> Workspace::tryFold(ExprId expr) {
  if (typeOf(expr) == unknownType) return std::nullopt;
  Result<Value> value = model::evaluateSharing(model, expr, foldingEffort_);
  return value ? std::optional{std::move(*value)} : std::nullopt;
}

Workspace::Descent::Descent(Workspace& workspace, Span span) : depth_{++workspace.descent_} {
  if (depth_ != maxDescent + 1) return;
  workspace.error(Code::LimitExceeded, span, "too many declarations depend on each other in a row").help =
      "declare each before the ones that use it";
}

}  // namespace skald::compiler::semantic
