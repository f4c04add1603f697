#include "compiler/cpp/type_names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/cpp/spelling.hpp"

namespace skald::compiler::cpp {
namespace {

/// What generated structs call the types inside them.
bool isNestedName(std::string_view name) { return name == "Reply" || name == "Key" || name == "Data"; }

}  // namespace

std::vector<std::string> memberNames(const std::vector<std::string_view>& names) {
  Names scope;
  std::vector<std::string> members(names.size());
  for (const bool safe : {true, false}) {
    for (std::size_t index = 0; index < names.size(); ++index) {
      if ((identifier(names[index]) == names[index]) == safe) members[index] = scope.claim(names[index]);
    }
  }
  return members;
}

TypeNames::TypeNames(const model::Model& model, const Vocabulary& vocabulary,
                     const std::vector<const model::Saga*>& sagas, std::string space)
    : model_{model}, space_{std::move(space)} {
  Names scope;
  // A struct cannot hold a type of its own name.
  const auto claimOuter = [&](const std::string& name) { return scope.claim(isNestedName(name) ? name + '_' : name); };
  for (const model::Saga* saga : sagas) sagas_[saga->name] = claimOuter(saga->name);
  for (const model::RecordId id : vocabulary.records) {
    const model::Record& record = model.records[id];
    const bool isCommand = record.message && model.messages[*record.message].kind == model::MessageKind::Command;
    declared_[record.type] = isCommand ? claimOuter(record.name) : scope.claim(record.name);
    members_[record.type] = memberNamesOf(record.fields);
  }
  for (const model::EnumId id : vocabulary.enums) {
    declared_[model.enums[id].type] = scope.claim(model.enums[id].name);
    members_[model.enums[id].type] = memberNamesOf(model.enums[id].cases);
  }
}

std::string TypeNames::spell(model::TypeId type) const {
  const model::Type& row = model_.types[type];
  switch (row.kind) {
    case model::TypeKind::Bool: return "bool";
    case model::TypeKind::Int: return "std::int64_t";
    case model::TypeKind::Decimal: return "skald::Decimal";
    case model::TypeKind::String: return "std::string";
    case model::TypeKind::Uuid: return "skald::Uuid";
    case model::TypeKind::Timestamp: return "skald::Instant";
    case model::TypeKind::Duration: return "skald::Duration";
    case model::TypeKind::Json: return "skald::Json";
    case model::TypeKind::Optional: return fmt::format("std::optional<{}>", spell(row.element));
    case model::TypeKind::List: return fmt::format("std::vector<{}>", spell(row.element));
    case model::TypeKind::Set: return fmt::format("std::set<{}>", spell(row.element));
    case model::TypeKind::Map: return fmt::format("std::map<{}, {}>", spell(row.key), spell(row.element));
    default: return isNestedName(declared(type)) ? qualified(declared(type)) : declared(type);
  }
}

std::string TypeNames::spell(const Value& value, model::TypeId type) const {
  const model::Type& row = model_.types[type];
  const auto text = [&] {
    return fmt::format("std::string({}, {})", stringLiteral(value.asText()), value.asText().size());
  };
  switch (row.kind) {
    case model::TypeKind::Bool: return value.asBool() ? "true" : "false";
    case model::TypeKind::Int: return intLiteral(value.asInt());
    case model::TypeKind::Decimal: return fmt::format("*skald::Decimal::parse(\"{}\")", value.asDecimal().text());
    case model::TypeKind::String: return text();
    case model::TypeKind::Uuid: return fmt::format("*skald::Uuid::parse(\"{}\")", value.asUuid().text());
    case model::TypeKind::Timestamp:
      return fmt::format("*skald::parseInstant(\"{}\")", formatInstant(value.asTimestamp()));
    case model::TypeKind::Duration: return fmt::format("skald::Duration{{{}}}", value.asDuration().count());
    case model::TypeKind::Json: return fmt::format("skald::Json{{{}}}", text());
    case model::TypeKind::Enum: return fmt::format("{}::{}", spell(type), members(type).at(value.asEnumCase()));
    case model::TypeKind::Optional:
      return fmt::format("{}{{{}}}", spell(type), value.isNone() ? "" : spell(value, row.element));
    default: return fmt::format("{}{{{}}}", spell(type), spellParts(value, type));
  }
}

std::string TypeNames::spellParts(const Value& value, model::TypeId type) const {
  const model::Type& row = model_.types[type];
  std::vector<std::string> parts;
  if (row.kind == model::TypeKind::Record) {
    for (const model::Field& field : model_.records[row.record].fields) {
      parts.push_back(spell(value.field(parts.size()), field.type));
    }
  } else {
    for (const auto& entry : value.entries()) {
      parts.push_back(row.kind == model::TypeKind::Map
                          ? fmt::format("{{{}, {}}}", spell(entry.key, row.key), spell(entry.value, row.element))
                          : spell(value.itemIn(entry), row.element));
    }
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace skald::compiler::cpp
