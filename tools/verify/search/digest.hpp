#pragma once

#include <cstdint>

#include "tools/verify/search/system.hpp"
#include "tools/verify/search/world.hpp"

namespace skald::verify {

/// The same for worlds with the same future. It leaves out revisions, ids and values that decide nothing, and counts
/// time from now. Never zero.
[[nodiscard]] std::uint64_t digestOf(const System& system, const World& world);

}  // namespace skald::verify
