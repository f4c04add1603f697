#pragma once

#include <string>
#include <string_view>

#include "runtime/core/appender.hpp"
#include "runtime/core/program.hpp"
#include "runtime/core/result.hpp"

// Values on the wire. Field and enum names match in any letter case, with or without `_` and `-`; unknown fields are
// ignored; numbers may come as strings; decimals never pass through a double.

namespace skald {

/// A problem has the code `invalid_data` and names the field, as in `lines[2].quantity`.
[[nodiscard]] Result<Value> decodeJson(const Program& program, TypeId type, std::string_view json);

/// The two of .NET have enums as numbers and durations as `1.02:03:04.5000000`, and change no name that `@name` gave.
enum class JsonStyle : std::uint8_t { Own, DotNetCamelCase, DotNetPascalCase };

/// Throws `Failure` if the value is not of that type.
void appendJson(std::string& out, const Program& program, TypeId type, const Value& value,
                JsonStyle style = JsonStyle::Own);
/// Whether a map with such keys is a JSON object. Any other is an array of `[key, value]` pairs.
[[nodiscard]] bool servesAsJsonName(const Type& key);
/// With quotes. Bytes that are not UTF-8 become U+FFFD.
void appendJsonString(Appender& out, std::string_view text);
void appendJsonString(std::string& out, std::string_view text);

/// Whether it is one JSON value within `limits::nesting` and `limits::messageBytes`.
[[nodiscard]] bool isWellFormedJson(std::string_view json);

/// The form in which names are compared: `Order_Id` gives `orderid`.
[[nodiscard]] std::string foldName(std::string_view name);

}  // namespace skald
