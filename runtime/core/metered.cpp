#include "runtime/core/metered.hpp"

#include <fmt/core.h>

#include "runtime/core/failure.hpp"
#include "runtime/core/value_text.hpp"

namespace skald {

Value applyBuiltin(Context& context, Builtin builtin, std::span<const Value> arguments) {
  Value result = applyBuiltin(builtin, arguments);
  context.spend(effortOf(builtin, arguments.front(), result));
  return result;
}

void removeItem(Context& context, Value& collection, const Value& item) {
  // Taking from the front, as from a queue, finds its item at once.
  const bool searches = collection.kind() == Kind::List && collection.size() > 0 && collection.item(0) != item;
  if (searches) context.spend(effortOf(collection) / 2);
  collection.remove(item);
}

Value toText(Context& context, const Program& program, TypeId type, const Value& value) {
  if (value.kind() == Kind::String) return value;
  Value text = Value::string(plainText(program, type, value));
  context.spend(effortOf(text));
  return text;
}

Value makeCollection(Kind kind, std::span<Value> items) {
  Value collection = Value::collection(kind);
  for (std::size_t index = 0; index < items.size(); ++index) {
    Value item = std::move(items[index]);
    if (kind == Kind::Map) {
      collection.put(item, std::move(items[++index]));
    } else {
      collection.add(std::move(item));
    }
  }
  return collection;
}

void failForCallDepth() {
  throw Failure{fmt::format("functions and actions are nested more than {} deep", limits::nesting)};
}

}  // namespace skald
