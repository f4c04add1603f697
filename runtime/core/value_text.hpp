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

/// The one spelling under which a key or an indexed value is stored: equal values give equal text.
[[nodiscard]] std::string keyText(const Program& program, TypeId type, const Value& value);
/// A scalar or enum case as a person would type it in a URL or a command, or as `keyText` gave it.
[[nodiscard]] std::optional<Value> parseKey(const Program& program, TypeId type, std::string_view text);

}  // namespace skald
