#pragma once

#include <string_view>

namespace skald::server {

/// The text of `openapi.json`.
[[nodiscard]] std::string_view openApiDocument();

}  // namespace skald::server
