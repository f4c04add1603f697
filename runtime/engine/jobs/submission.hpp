#pragma once

#include <memory>

#include "runtime/engine/jobs/job.hpp"
#include "runtime/engine/workspace.hpp"

namespace skald {

class Outbox;

/// A dead letter on its way back in.
struct Replay {
  DeadLetter letter;
  Note note;
  int settlings = 0;
};

/// A message that the engine has taken, where it came from, and who is waiting to hear what became of it.
struct Submission {
  std::shared_ptr<Message> message;
  Callback<Receipt> done;
  Instant waitUntil;
  Wait::For waitFor = Wait::For::Nothing;
  bool hasOwnId = true;  // else nobody can repeat it
  Misfit misfit = Misfit::Refuse;

  Outbox* lender = nullptr;                    // of a worker's answer: where its lease ends
  std::shared_ptr<const OutboxKey> outboxRow;  // from a hosted saga: the row to remove
  std::shared_ptr<Replay> replay;

  [[nodiscard]] bool isReplay() const { return replay != nullptr; }
  [[nodiscard]] bool waits() const { return waitFor > Wait::For::Nothing; }
  /// Of a replay: the saga and key that refused it, as far as known.
  [[nodiscard]] const Address& only() const;

  /// Ends its life at its source, in the unit that records its outcome. A hosted saga cannot correct what it sent, so
  /// its refused event or answer becomes a dead letter; its refused command stays until its call has been failed.
  void settle(Workspace& workspace, const Problem* refusal, bool isCommand) const;
};

/// Routes an event, a command or a reply that has no call's id.
[[nodiscard]] std::unique_ptr<Job> makeMessageJob(Submission&& submission);

/// Takes what `input` makes of the submission to the instance that made the call `callId`.
using CallInput = Input (*)(const Submission&, Number call);
[[nodiscard]] std::unique_ptr<Job> makeCallJob(Submission&& submission, std::string_view callId, CallInput input);

}  // namespace skald
