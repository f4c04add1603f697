#include "runtime/core/program.hpp"

#include <fmt/core.h>

namespace skald {

std::string Program::describe(Place place) const {
  if (place.file >= files.size()) return fmt::format("line {}", place.line);
  return fmt::format("{}:{}", files[place.file], place.line);
}

}  // namespace skald
