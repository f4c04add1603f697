#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace skald {

[[nodiscard]] std::string encodeBase64(std::string_view bytes);
/// The padding may be missing.
[[nodiscard]] std::optional<std::string> decodeBase64(std::string text);

}  // namespace skald
