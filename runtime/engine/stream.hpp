#pragma once

#include <cstdint>

namespace skald {

/// Work whose order matters only within itself, such as the messages of one HTTP request. It may pass an event of
/// another stream that is on its way to many instances. `Main` passes nothing.
enum class Stream : std::uint64_t { Main, Results };

}  // namespace skald
