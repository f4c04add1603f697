#include "tools/scenario/sample.hpp"

#include <algorithm>

#include "runtime/core/context.hpp"
#include "runtime/core/failure.hpp"

namespace skald::scenario {
namespace {

Value sampleRecord(const Program& program, const Type& type) {
  std::vector<Value> fields;
  fields.reserve(type.fields.size());
  for (const Field& field : type.fields)
    fields.push_back(field.fallback ? *field.fallback : sampleOf(program, field.type));
  return Value::record(std::move(fields));
}

/// A sample that has `wanted` wherever its type fits, so that a route finds it whichever field it reads.
Value sampleFilledWith(const Program& program, TypeId id, const Type& wantedType, const Value& wanted, int depth) {
  const Type& type = program.types[id];
  const bool sameEnum = type.kind != Kind::Enum || type.fields.size() == wantedType.fields.size();
  if (type.kind == wanted.kind() && sameEnum) return wanted;
  if (type.kind != Kind::Record || depth == 0) return sampleOf(program, id);
  std::vector<Value> fields;
  fields.reserve(type.fields.size());
  for (const Field& field : type.fields)
    fields.push_back(sampleFilledWith(program, field.type, wantedType, wanted, depth - 1));
  return Value::record(std::move(fields));
}

bool routesTo(const Program& program, const Route& route, Value message, const Value& wanted) {
  try {
    Context noInstance;
    return run(program, route.value, {&message, 1}, noInstance) == wanted;
  } catch (const Failure&) {
    return false;
  }
}

}  // namespace

Value sampleOf(const Program& program, TypeId type) {
  const Type& shape = program.types[type];
  if (shape.optional) return {};
  switch (shape.kind) {
    case Kind::Bool: return Value::boolean(false);
    case Kind::Int: return Value::integer(1);
    case Kind::Decimal: return Value::decimal(1);
    case Kind::String: return Value::string("sample");
    case Kind::Uuid: return Value::uuid(Uuid::derive(0, 0));
    case Kind::Timestamp: return Value::timestamp(Instant{});
    case Kind::Duration: return Value::duration(std::chrono::seconds{1});
    case Kind::Json: return Value::json("{}");
    case Kind::Enum: return Value::enumCase(0);
    case Kind::Record: return sampleRecord(program, shape);
    case Kind::List:
    case Kind::Set:
    case Kind::Map: return Value::collection(shape.kind);
    case Kind::None: break;
  }
  return {};
}

std::optional<Value> sampleFor(const Program& program, MessageId message, const Instance& instance) {
  constexpr int recordDepth = 4;
  const auto route = std::ranges::find(program.routes, message, &Route::message);
  if (route == program.routes.end()) return std::nullopt;
  const Value& wanted = route->slot ? instance.data[route->slot->index] : instance.key;
  if (wanted.isNone() || (route->slot && isFinished(instance.status()))) return std::nullopt;
  const Type& wantedType = program.types[route->slot ? program.slots[*route->slot].type : program.keyType];
  Value sample = sampleFilledWith(program, program.messages[message].shape, wantedType, wanted, recordDepth);
  return routesTo(program, *route, sample, wanted) ? std::optional{std::move(sample)} : std::nullopt;
}

}  // namespace skald::scenario
