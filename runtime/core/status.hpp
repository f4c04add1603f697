#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace skald {

/// What became of a message. The numbers are stored.
enum class Outcome : std::uint8_t { Applied, Duplicate, Deferred, Ignored, Rejected };

[[nodiscard]] std::string_view nameOf(Outcome outcome);

/// `Absent` is a key that has messages held or remembered for it, but no run. The numbers are stored.
enum class Status : std::uint8_t { Absent, Running, Compensating, Stuck, Paused, Succeeded, Failed };

[[nodiscard]] std::string_view nameOf(Status status);
[[nodiscard]] std::optional<Status> parseStatus(std::string_view name);
[[nodiscard]] constexpr bool isFinished(Status status) {
  return status == Status::Succeeded || status == Status::Failed;
}
[[nodiscard]] constexpr bool isLive(Status status) { return status != Status::Absent && !isFinished(status); }

}  // namespace skald
