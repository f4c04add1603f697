#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "runtime/core/program.hpp"

namespace skald {

/// The position of the field or case whose wire name is `name`, or else folds to the same as `name`.
[[nodiscard]] std::optional<std::uint32_t> findByWireName(std::span<const Field> fields, std::string_view name);

}  // namespace skald
