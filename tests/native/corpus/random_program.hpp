#pragma once

#include <cstdint>
#include <string>

namespace skald::testing {

/// A well-typed saga `Random` whose handlers of `First`, `Second` and `Third` compute, loop and change data at random.
/// Its expressions break across lines, and some of them fail.
std::string randomProgram(std::uint64_t seed);

}  // namespace skald::testing
