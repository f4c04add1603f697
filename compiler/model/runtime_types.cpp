#include "compiler/model/runtime_types.hpp"

namespace skald::compiler::model {

Kind runtimeKind(TypeKind kind) {
  switch (kind) {
    case TypeKind::Bool: return Kind::Bool;
    case TypeKind::Int: return Kind::Int;
    case TypeKind::Decimal: return Kind::Decimal;
    case TypeKind::String: return Kind::String;
    case TypeKind::Uuid: return Kind::Uuid;
    case TypeKind::Timestamp: return Kind::Timestamp;
    case TypeKind::Duration: return Kind::Duration;
    case TypeKind::Json: return Kind::Json;
    case TypeKind::List: return Kind::List;
    case TypeKind::Set: return Kind::Set;
    case TypeKind::Map: return Kind::Map;
    case TypeKind::Record: return Kind::Record;
    case TypeKind::Enum: return Kind::Enum;
    case TypeKind::Unknown:
    case TypeKind::Optional: break;
  }
  return Kind::None;
}

skald::TypeId RuntimeTypes::of(TypeId source) {
  const skald::TypeId id = reserve(source);
  for (; described_ < reserved_.size(); ++described_) {
    const TypeId next = reserved_[described_];
    skald::Type row = describe(next);
    program_.types[ids_.at(next)] = std::move(row);
  }
  return id;
}

skald::TypeId RuntimeTypes::reserve(TypeId source) {
  const auto [entry, isNew] = ids_.try_emplace(source, program_.types.size());
  if (isNew) {
    program_.types.add({});
    reserved_.push_back(source);
  }
  return entry->second;
}

skald::Type RuntimeTypes::describe(TypeId source) {
  const bool optional = model_.types[source].kind == TypeKind::Optional;
  const Type& content = model_.types[optional ? model_.types[source].element : source];
  skald::Type row{.kind = runtimeKind(content.kind), .optional = optional, .name = model_.nameOf(source)};
  if (row.kind == Kind::Map) row.key = reserve(content.key);
  if (row.kind == Kind::List || row.kind == Kind::Set || row.kind == Kind::Map) row.element = reserve(content.element);
  if (row.kind == Kind::Record) {
    for (const Field& field : model_.records[content.record].fields) row.fields.push_back(describe(field));
  }
  if (row.kind == Kind::Enum) {
    for (const EnumCase& one : model_.enums[content.enumeration].cases) {
      row.fields.push_back({.name = one.name, .wireName = one.wireName});
    }
  }
  return row;
}

skald::Field RuntimeTypes::describe(const Field& field) {
  skald::Field row{field.name, field.wireName, reserve(field.type), field.defaultValue};
  if (!row.fallback && model_.types[field.type].kind == TypeKind::Optional) row.fallback = Value{};
  return row;
}

}  // namespace skald::compiler::model
