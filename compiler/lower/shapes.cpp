#include "compiler/lower/shapes.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/core/require.hpp"

namespace skald::compiler {
namespace {

Kind runtimeKind(model::TypeKind kind) {
  switch (kind) {
    case model::TypeKind::Bool: return Kind::Bool;
    case model::TypeKind::Int: return Kind::Int;
    case model::TypeKind::Decimal: return Kind::Decimal;
    case model::TypeKind::String: return Kind::String;
    case model::TypeKind::Uuid: return Kind::Uuid;
    case model::TypeKind::Timestamp: return Kind::Timestamp;
    case model::TypeKind::Duration: return Kind::Duration;
    case model::TypeKind::Json: return Kind::Json;
    case model::TypeKind::List: return Kind::List;
    case model::TypeKind::Set: return Kind::Set;
    case model::TypeKind::Map: return Kind::Map;
    case model::TypeKind::Record: return Kind::Record;
    case model::TypeKind::Enum: return Kind::Enum;
    case model::TypeKind::Unknown:
    case model::TypeKind::Optional: break;
  }
  return Kind::None;
}

MessageKind runtimeKind(model::MessageKind kind) {
  if (kind == model::MessageKind::Event) return MessageKind::Event;
  return kind == model::MessageKind::Command ? MessageKind::Command : MessageKind::Reply;
}

std::uint32_t saturated(std::int64_t count) {
  return static_cast<std::uint32_t>(std::clamp<std::int64_t>(count, 0, UINT32_MAX));
}

std::uint32_t perMille(double ratio) { return saturated(std::llround(std::min(ratio, 1e6) * 1000)); }

}  // namespace

TypeId ShapeCollector::type(model::TypeId source) {
  const TypeId id = reserve(source);
  for (; described_ < reserved_.size(); ++described_) {
    const model::TypeId next = reserved_[described_];
    Type row = describe(next);
    program_.types[shapes_.types.at(next)] = std::move(row);
  }
  return id;
}

TypeId ShapeCollector::reserve(model::TypeId source) {
  const auto [entry, isNew] = shapes_.types.try_emplace(source, program_.types.size());
  if (isNew) {
    program_.types.add({});
    reserved_.push_back(source);
  }
  return entry->second;
}

Type ShapeCollector::describe(model::TypeId source) {
  const bool optional = model_.types[source].kind == model::TypeKind::Optional;
  const model::Type& content = model_.types[optional ? model_.types[source].element : source];
  Type row{.kind = runtimeKind(content.kind), .optional = optional, .name = model_.nameOf(source)};
  if (row.kind == Kind::Map) row.key = reserve(content.key);
  if (row.kind == Kind::List || row.kind == Kind::Set || row.kind == Kind::Map) row.element = reserve(content.element);
  if (row.kind == Kind::Record) {
    for (const model::Field& field : model_.records[content.record].fields) row.fields.push_back(describe(field));
  }
  if (row.kind == Kind::Enum) {
    for (const model::EnumCase& one : model_.enums[content.enumeration].cases) {
      row.fields.push_back({.name = one.name, .wireName = one.wireName});
    }
  }
  return row;
}

Field ShapeCollector::describe(const model::Field& field) {
  Field row{field.name, field.wireName, reserve(field.type), field.defaultValue};
  if (!row.fallback && model_.types[field.type].kind == model::TypeKind::Optional) row.fallback = Value{};
  return row;
}

MessageId ShapeCollector::message(model::MessageId source) {
  const auto [entry, isNew] = shapes_.messages.try_emplace(source, program_.messages.size());
  if (!isNew) return entry->second;
  const MessageId id = program_.messages.add({});
  const model::Message& declared = model_.messages[source];
  MessageType row{.name = declared.name,
                  .wireName = declared.wireName,
                  .kind = runtimeKind(declared.kind),
                  .shape = type(model_.recordOf(source).type)};
  if (row.kind == MessageKind::Command) {
    row.service = model_.services[*declared.service].name;
    for (const model::MessageId reply : declared.returns) row.returns.push_back(message(reply));
    for (const model::MessageId reply : declared.rejects) row.rejects.push_back(message(reply));
    row.sendPolicy = policy(declared.retry ? *declared.retry : standardPolicy());
  }
  program_.messages[id] = std::move(row);
  return id;
}

RetryPolicy ShapeCollector::policy(model::PolicyId source) const {
  const model::Policy& declared = model_.policies[source];
  return {.immediate = saturated(declared.immediate),
          .delayed = declared.delayed ? saturated(*declared.delayed) : RetryPolicy::unlimited,
          .backoff = declared.backoff,
          .factorPerMille = perMille(declared.factor),
          .jitterPerMille = perMille(declared.jitter),
          .max = declared.max,
          .within = declared.within};
}

model::PolicyId ShapeCollector::standardPolicy() const {
  const auto found = std::ranges::find_if(model_.policies, [&](const model::Policy& one) {
    return one.name == "standard" && compilation_.sources[one.span.file].path() == "std.retry";
  });
  require(found != model_.policies.end(), "every compilation includes std.retry");
  return model_.policies.idOf(*found);
}

}  // namespace skald::compiler
