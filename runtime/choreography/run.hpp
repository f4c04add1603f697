#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/choreography/membership.hpp"

// A run as the observations tell it. None of this is state that anything acts on.

namespace skald::choreography {

enum class RunStatus : std::uint8_t { Running, Overdue, Failed, Completed };
inline constexpr std::array<std::string_view, 4> runStatusNames{"running", "overdue", "failed", "completed"};

enum class FindingKind : std::uint8_t {
  Failure,
  Overdue,
  Late,
  MissingEvidence,
  UndeclaredReaction,
  UndeclaredMessage,
  Truncated,
  QuietOptional,
};
inline constexpr std::array<std::string_view, 8> findingNames{
    "failure",   "overdue",       "late", "missing_evidence", "undeclared_reaction", "undeclared_message",
    "truncated", "quiet_optional"};

constexpr std::uint32_t bitOf(FindingKind kind) { return 1U << static_cast<unsigned>(kind); }

struct Finding {
  FindingKind kind = FindingKind::MissingEvidence;
  std::optional<std::size_t> step;
  std::string application;
  std::string messageId;
  std::string text;

  bool operator==(const Finding&) const = default;
};

struct RunMessage {
  Trail trail;                    ///< Its type is the declared name, if it has one.
  std::optional<TypeIndex> type;  ///< Unset if the choreography does not know it.
  Link link = Link::Cause;
  std::optional<std::size_t> emittedBy;  ///< A step.

  bool operator==(const RunMessage&) const = default;
};

struct Emitted {
  RunMessage message;
  bool declared = false;

  bool operator==(const Emitted&) const = default;
};

/// What one consumer did with one message, or was expected to do.
struct Step {
  enum class Status : std::uint8_t { Retrying, Failed, Handled, Awaited, Overdue, Missing, Quiet };

  std::size_t message = 0;
  std::string application;
  std::string consumer;
  std::optional<std::size_t> reaction;
  Status status = Status::Handled;
  std::vector<Attempt> attempts;  ///< By time.
  std::vector<Emitted> emitted;
  std::vector<TypeIndex> awaiting;
  Instant dueAt = never;  ///< While its `within` is open.
  bool overdue = false;

  /// The attempt that succeeded, else the latest; null if there is none.
  [[nodiscard]] const Attempt* decisiveAttempt() const;
  bool operator==(const Step&) const = default;
};

struct RunSummary {
  std::string choreography;
  std::string id;
  std::string key;
  std::string trace;
  RunStatus status = RunStatus::Running;
  std::string outcome;
  Instant startedAt = never;
  Instant updatedAt = never;
  Instant dueAt = never;
  Instant reviewAt = never;  ///< When time alone will change it.
  std::uint32_t messages = 0;
  std::uint32_t findings = 0;  ///< Of `bitOf`.

  bool operator==(const RunSummary&) const = default;
};

void members(auto& archive, Is<RunSummary> auto& run) {
  archive(run.choreography, run.id, run.key, run.trace, run.status, run.outcome, run.startedAt, run.updatedAt,
          run.dueAt, run.reviewAt, run.messages, run.findings);
}

struct Run {
  RunSummary summary;
  std::vector<RunMessage> messages;
  std::vector<Step> steps;  ///< In the order of their messages.
  std::vector<Finding> findings;

  bool operator==(const Run&) const = default;
};

/// Nothing if no message belongs to such a run.
[[nodiscard]] std::optional<Run> reconstruct(Membership& membership, std::size_t declaration, const std::string& id,
                                             Instant now);

}  // namespace skald::choreography
