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

/// The timestamps and durations that a saga can hold. No sum of two of them overflows.
inline constexpr Instant earliestInstant = std::chrono::sys_days{std::chrono::year{1} / 1 / 1};
inline constexpr Instant latestInstant = std::chrono::sys_days{std::chrono::year{10'000} / 1 / 1} - Duration{1};
inline constexpr Duration longestDuration = latestInstant - earliestInstant;

constexpr bool inRange(Instant instant) { return instant >= earliestInstant && instant <= latestInstant; }
constexpr bool inRange(Duration duration) { return duration >= -longestDuration && duration <= longestDuration; }

/// RFC 3339 in UTC, with no trailing zeros in the fraction: `2027-03-27T12:00:00Z`.
[[nodiscard]] std::string formatInstant(Instant instant);
/// Writes at most `instantBytes` of that, and gives their end.
char* writeInstant(char* start, Instant instant);
inline constexpr std::size_t instantBytes = 27;
/// RFC 3339 with any offset, in the years 1 to 9999. Text with no offset is ambiguous and gives nothing.
[[nodiscard]] std::optional<Instant> parseInstant(std::string_view text);
/// `09:00` or `09:00:30`, as the time since midnight.
[[nodiscard]] std::optional<Duration> parseTimeOfDay(std::string_view text);

/// As in source: `1h30m`, `250ms`, `0s`.
[[nodiscard]] std::string formatDuration(Duration duration);
/// As in source, or ISO 8601 (`PT1H30M`), or .NET's `1.02:03:04.5`.
[[nodiscard]] std::optional<Duration> parseDuration(std::string_view text);

}  // namespace skald
