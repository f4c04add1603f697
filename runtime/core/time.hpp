#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace skald {

using Duration = std::chrono::microseconds;
using Instant = std::chrono::sys_time<Duration>;

/// The time of something that is not scheduled.
inline constexpr Instant never = Instant::max();

/// RFC 3339 in UTC, with no trailing zeros in the fraction: `2027-03-27T12:00:00Z`.
[[nodiscard]] std::string formatInstant(Instant instant);
/// RFC 3339 with any offset, in the years 1 to 9999. Text with no offset is ambiguous and gives nothing.
[[nodiscard]] std::optional<Instant> parseInstant(std::string_view text);

/// As in source: `1h30m`, `250ms`, `0s`.
[[nodiscard]] std::string formatDuration(Duration duration);
/// As in source, or ISO 8601 (`PT1H30M`), or .NET's `1.02:03:04.5`.
[[nodiscard]] std::optional<Duration> parseDuration(std::string_view text);

}  // namespace skald
