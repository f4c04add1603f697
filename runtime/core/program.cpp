#include "runtime/core/program.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace skald {

std::string Program::describe(Place place) const {
  if (place.file >= files.size()) return fmt::format("line {}", place.line);
  return fmt::format("{}:{}", files[place.file], place.line);
}

std::optional<MessageId> Program::messageNamed(std::string_view wireName) const {
  const auto found = std::ranges::find(messages, wireName, &MessageType::wireName);
  return found == messages.end() ? std::nullopt : std::optional{messages.idOf(*found)};
}

}  // namespace skald
