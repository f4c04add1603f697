#include "runtime/store/common/stretch.hpp"

#include <algorithm>
#include <charconv>

namespace skald {

void refuseCursor() { throw Refused{{"invalid_cursor", "`after` is not a cursor that this list gave"}}; }

std::uint64_t positionOf(const std::string& cursor) {
  if (cursor.empty()) return 0;
  std::int64_t position = -1;
  const auto [end, error] = std::from_chars(cursor.data(), cursor.data() + cursor.size(), position);
  if (position < 0 || position == INT64_MAX || end != cursor.data() + cursor.size()) refuseCursor();
  return static_cast<std::uint64_t>(position);
}

Stretch Stretch::after(const PageRequest& request) {
  if (request.after.empty()) return {.backwards = request.newestFirst};
  const std::uint64_t position = positionOf(request.after);
  if (request.newestFirst) return {.high = std::max<std::uint64_t>(position, 1) - 1, .backwards = true};
  return {.low = position + 1};
}

}  // namespace skald
