#pragma once

#include <optional>
#include <string_view>

#include "runtime/core/result.hpp"

namespace skald::server {

/// Why `part`, a view into `whole`, is not one JSON value, with the line and column in `whole`. The fast parser cannot
/// say where, so a slower one is asked once it has failed.
[[nodiscard]] std::optional<Problem> findJsonMistake(std::string_view whole, std::string_view part);

}  // namespace skald::server
