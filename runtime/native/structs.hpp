#pragma once

// Between generated structs and values, and through the core's codecs to JSON.

#include <array>
#include <skald/types.hpp>
#include <type_traits>

#include "runtime/core/failure.hpp"
#include "runtime/core/json.hpp"

namespace skald::native {

/// Generated for each struct, as `Members<&Line::sku, &Line::quantity>`.
template <class Record>
struct Layout;

// `toValue` throws `Failure` for what the language cannot hold. `read` takes only a value of the target's type.

inline Value toValue(bool value) { return Value::boolean(value); }
inline Value toValue(std::int64_t value) { return Value::integer(value); }
inline Value toValue(const Uuid& value) { return Value::uuid(value); }
inline Value toValue(Instant value) { return Value::timestamp(value); }
inline Value toValue(Duration value) { return Value::duration(value); }
Value toValue(const Decimal& value);
Value toValue(const std::string& value);
Value toValue(const Json& value);

inline void read(const Value& value, bool& target) { target = value.asBool(); }
inline void read(const Value& value, std::int64_t& target) { target = value.asInt(); }
inline void read(const Value& value, Uuid& target) { target = value.asUuid(); }
inline void read(const Value& value, Instant& target) { target = value.asTimestamp(); }
inline void read(const Value& value, Duration& target) { target = value.asDuration(); }
inline void read(const Value& value, Decimal& target) { target = value.asDecimal(); }
inline void read(const Value& value, std::string& target) { target = value.asText(); }
inline void read(const Value& value, Json& target) { target.text = value.asText(); }

template <class T>
concept IsOptional = std::is_same_v<T, std::optional<typename T::value_type>>;
template <class T>
concept IsList = std::is_same_v<T, std::vector<typename T::value_type>>;
template <class T>
concept IsSet = std::is_same_v<T, std::set<typename T::value_type>>;
template <class T>
concept IsMap = std::is_same_v<T, std::map<typename T::key_type, typename T::mapped_type>>;

template <class T>
Value toValue(const T& source) {
  if constexpr (std::is_enum_v<T>) {
    return Value::enumCase(static_cast<std::uint32_t>(source));
  } else if constexpr (IsOptional<T>) {
    return source ? native::toValue(*source) : Value{};
  } else if constexpr (IsList<T> || IsSet<T>) {
    Value items = Value::collection(IsList<T> ? Kind::List : Kind::Set);
    for (const auto& item : source) items.add(native::toValue(item));
    return items;
  } else if constexpr (IsMap<T>) {
    Value map = Value::collection(Kind::Map);
    for (const auto& [key, item] : source) map.put(native::toValue(key), native::toValue(item));
    return map;
  } else {
    return Layout<T>::recordOf(source);
  }
}

template <class T>
T fromValue(const Value& value);

template <class T>
void read(const Value& value, T& target) {
  if constexpr (std::is_enum_v<T>) {
    target = static_cast<T>(value.asEnumCase());
  } else if constexpr (IsOptional<T>) {
    target.reset();
    if (!value.isNone()) target = fromValue<typename T::value_type>(value);
  } else if constexpr (IsList<T>) {
    target.clear();
    for (const auto& entry : value.entries()) target.push_back(fromValue<typename T::value_type>(entry.value));
  } else if constexpr (IsSet<T>) {
    target.clear();
    for (const auto& entry : value.entries()) target.insert(fromValue<typename T::value_type>(entry.key));
  } else if constexpr (IsMap<T>) {
    target.clear();
    for (const auto& [key, item] : value.entries()) native::read(item, target[fromValue<typename T::key_type>(key)]);
  } else {
    Layout<T>::fill(value.fields().data(), target);
  }
}

template <class T>
T fromValue(const Value& value) {
  T result{};
  native::read(value, result);
  return result;
}

template <auto... members>
struct Members {
  static Value recordOf([[maybe_unused]] const auto& source) {
    std::array<Value, sizeof...(members)> fields{native::toValue(source.*members)...};
    return Value::record(std::span<Value>{fields});
  }
  static void fill([[maybe_unused]] const Value* field, [[maybe_unused]] auto& target) {
    (void)std::initializer_list<bool>{(native::read(*field++, target.*members), true)...};
  }
};

[[nodiscard]] Problem invalidMessage(const Program& program, TypeId type, const Failure& failure);

template <class T>
Result<std::string> encode(const Program& program, TypeId type, const T& message) try {
  std::string json;
  appendJson(json, program, type, native::toValue(message));
  return json;
} catch (const Failure& failure) {
  return invalidMessage(program, type, failure);
}

template <class T>
Result<T> decode(const Program& program, TypeId type, std::string_view json) {
  const Result<Value> value = decodeJson(program, type, json);
  if (!value) return value.problem();
  return fromValue<T>(*value);
}

/// Nothing if the data has no field of the slot's name and type.
[[nodiscard]] std::optional<Value> slotIn(const AnySaga::Data& data, const Program& program, SlotId slot);

template <class T>
void readSlot(const AnySaga::Data& data, const Program& program, SlotId slot, T& target) {
  if (const std::optional<Value> value = slotIn(data, program, slot)) native::read(*value, target);
}

}  // namespace skald::native
