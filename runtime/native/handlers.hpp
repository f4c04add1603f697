#pragma once

// What the generated C++ of guards and handlers stands on.

#include <initializer_list>
#include <skald/types.hpp>
#include <type_traits>

#include "runtime/core/failure.hpp"
#include "runtime/core/metered.hpp"

namespace skald::native {

inline Value operator""_text(const char* bytes, std::size_t size) { return Value::string({bytes, size}); }

template <std::size_t count>
Value record(Value (&&fields)[count]) {
  return Value::record(std::span<Value>{fields, count});
}
template <std::size_t count>
Value collection(Kind kind, Value (&&items)[count]) {
  return makeCollection(kind, {items, count});
}

inline Value builtin(Context& context, Builtin which, std::initializer_list<Value> arguments) {
  return applyBuiltin(context, which, {arguments.begin(), arguments.size()});
}

inline bool same(Context& context, const Value& left, const Value& right) {
  spendOnComparing(context, left, right);
  return left == right;
}
inline std::weak_ordering compare(Context& context, const Value& left, const Value& right) {
  spendOnComparing(context, left, right);
  return left <=> right;
}

inline std::int64_t sizeOf(const Value& items) { return static_cast<std::int64_t>(items.size()); }
inline void set(Context& context, SlotId slot, Value value) { context.editSlot(slot) = std::move(value); }

// These move a part out, so that nothing else holds it while it changes.
[[nodiscard]] Value takeField(Value& whole, std::size_t field);
[[nodiscard]] Value takeItem(Value& list, const Value& index);

/// Spends and fails as `range(end)` would, without making the list.
[[nodiscard]] std::int64_t rangeEnd(Context& context, std::int64_t end);

/// Inside a `catch`: throws the failure again, ending with this line unless it has one.
[[noreturn]] void rethrowAt(const Failure& failure, std::string_view file, std::uint32_t line);

template <class T>
decltype(auto) unboxed(const Value& value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value.asBool();
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    return value.asInt();
  } else if constexpr (std::is_same_v<T, Decimal>) {
    return value.asDecimal();
  } else {
    return value;
  }
}

inline Value boxed(bool value) { return Value::boolean(value); }
inline Value boxed(std::int64_t value) { return Value::integer(value); }
inline Value boxed(const Decimal& value) { return Value::decimal(value); }
inline Value boxed(Value value) { return value; }

/// The elements of a collection as it was when the loop began.
template <class T>
class Each {
 public:
  struct Iterator {
    const Value* collection;
    Value::Entries::Iterator entry;

    decltype(auto) operator*() const { return unboxed<T>(collection->itemIn(*entry)); }
    void operator++() { ++entry; }
    bool operator==(std::default_sentinel_t end) const { return entry == end; }
  };

  explicit Each(Value items) : collection_{std::move(items)} {}
  [[nodiscard]] Iterator begin() const { return {&collection_, collection_.entries().begin()}; }
  [[nodiscard]] std::default_sentinel_t end() const { return {}; }

 private:
  Value collection_;
};

template <class Returned, class... Parameters, std::size_t... index>
Value enter(Returned (*function)(Context&, Parameters...), Context& context, [[maybe_unused]] const Value* arguments,
            std::index_sequence<index...> /*positions*/) {
  if constexpr (std::is_void_v<Returned>) {
    function(context, unboxed<Parameters>(arguments[index])...);
    return {};
  } else {
    return boxed(function(context, unboxed<Parameters>(arguments[index])...));
  }
}

/// A typed function as a `Function::Native`.
template <auto function, std::size_t parameters>
Value entry(Context& context, std::span<Value> arguments) {
  return enter(function, context, arguments.data(), std::make_index_sequence<parameters>{});
}

/// The programs of a bytecode file, each with a native or null for every function. Programs past the lists get none.
/// Throws `Refused` if the code was generated for another release.
[[nodiscard]] detail::Programs loadPrograms(std::string_view bytecode,
                                            std::initializer_list<std::initializer_list<Function::Native>> natives);

}  // namespace skald::native
