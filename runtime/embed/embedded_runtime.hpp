#pragma once

#include "runtime/embed/setup.hpp"

namespace skald::embed {

/// Destroying it stops it.
[[nodiscard]] std::unique_ptr<detail::Runtime> makeRuntime(GroundPointer ground, Setup setup);

}  // namespace skald::embed
