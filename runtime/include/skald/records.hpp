#pragma once

// What a host is told and what it answers.

#include <chrono>
#include <cstddef>
#include <skald/types.hpp>
#include <utility>

namespace skald {

inline constexpr Duration defaultTimeout = std::chrono::seconds{30};

struct SendOptions {
  std::string id{};  ///< A repeated id is a `Duplicate` and changes nothing. Empty takes a fresh one.
  std::string actor{};
  std::string traceparent{};
  std::string tracestate{};
  std::vector<std::pair<std::string, std::string>> headers{};
  bool untilFinal = false;                    ///< Answer only when the instances that it reached have ended.
  Duration timeout = defaultTimeout;          ///< Of `untilFinal`, and of the wait for a reply.
  std::optional<std::uint64_t> ifRevision{};  ///< Refuse it with `stale_revision` unless its instance is at this one.
};

struct InstanceSummary {
  std::string saga;
  std::string key;
  std::string state;
  Status status = Status::Running;
  std::uint64_t revision = 0;
};

/// A message is on disk, with all that it changed.
struct Accepted {
  std::string id;
  Outcome outcome = Outcome::Applied;
  std::vector<InstanceSummary> instances;
};

/// An instance as it is on disk.
template <class Saga>
struct Snapshot : InstanceSummary {
  std::uint32_t version = 0;
  /// A field that is not yet assigned, or that an older version lacks or has with another type, keeps its default.
  typename detail::SagaTraits<Saga>::Data data;
};

struct HistoryEntry {
  std::uint64_t revision = 0;
  std::string from;  ///< Empty at the start.
  std::string to;
  Outcome outcome = Outcome::Applied;
  std::string message;  ///< Its type, or what else happened, such as `timeout`.
  std::string messageId;
  std::string actor;
  Instant time;
  std::string reason;
};

/// Empty members match anything.
struct InstanceQuery {
  std::string state{};  ///< A leaf or final state.
  std::optional<Status> status{};
  std::string after{};  ///< The `next` of the previous list.
  std::size_t limit = 100;
};

struct InstanceList {
  std::vector<InstanceSummary> items;  ///< Oldest first.
  std::string next;                    ///< Empty at the end.
};

struct VersionSummary {
  std::uint32_t version = 0;
  bool current = false;  ///< New instances take it.
  bool retired = false;
  std::uint64_t unfinished = 0;
  std::uint64_t finished = 0;
};

/// Empty members match anything, but with no status and no key only unfinished instances move.
struct MigrateOptions {
  std::uint32_t to = 0;
  std::optional<std::uint32_t> from{};
  std::string state{};  ///< A leaf or final state.
  std::optional<Status> status{};
  std::string key{};
  bool dryRun = false;
  std::string actor{};
};

struct Migrated {
  std::uint64_t migrated = 0;
  std::uint64_t waiting = 0;                              ///< They follow when their compensation ends.
  std::uint64_t skipped = 0;                              ///< They no longer matched when their turn came.
  std::uint64_t failed = 0;                               ///< They stay whole on their versions.
  std::vector<std::pair<std::string, Problem>> failures;  ///< The first 1,000 of those, by key.
};

}  // namespace skald
