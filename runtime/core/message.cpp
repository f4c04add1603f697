#include "runtime/core/message.hpp"

#include <array>

namespace skald {

std::string_view nameOf(Outcome outcome) {
  constexpr std::array<std::string_view, 5> names{"applied", "duplicate", "deferred", "ignored", "rejected"};
  return names.at(static_cast<std::size_t>(outcome));
}

}  // namespace skald
