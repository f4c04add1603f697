#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/core/program.hpp"

namespace skald {

/// As it appears inside a string: like `sourceText`, but a string, uuid or timestamp has no quotes and an enum case no
/// type.
[[nodiscard]] std::string plainText(const Program& program, TypeId type, const Value& value);
/// As it would be written in a saga: `Line { sku: "tea", quantity: 2 }`.
[[nodiscard]] std::string sourceText(const Program& program, TypeId type, const Value& value);

/// The case of an enum type that `value` is. Throws `Failure` if there is none.
[[nodiscard]] const Field& caseOf(const Type& type, const Value& value);
/// The fields of a record type's value. Throws `Failure` if there are more or fewer.
[[nodiscard]] std::span<const Value> fieldsOf(const Type& type, const Value& value);

/// The one spelling under which a key or an indexed value is stored: equal values give equal text.
[[nodiscard]] std::string keyText(const Program& program, TypeId type, const Value& value);
/// A scalar or enum case as a person would type it in a URL or a command, or as `keyText` gave it.
[[nodiscard]] std::optional<Value> parseKey(const Program& program, TypeId type, std::string_view text);
/// The same for a type at hand. An int may be written `12.0`, and an enum case as its number.
[[nodiscard]] std::optional<Value> parseScalar(const Type& type, std::string_view text);

}  // namespace skald
