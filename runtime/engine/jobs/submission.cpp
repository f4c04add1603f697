#include "runtime/engine/jobs/submission.hpp"

#include "runtime/engine/effects.hpp"

namespace skald {

const Address& Submission::only() const {
  static const Address anywhere;
  return replay ? replay->letter.address : anywhere;
}

void Submission::settle(Workspace& workspace, const Problem* refusal, bool isCommand) const {
  if (refusal == nullptr && isReplay()) {
    // If the letter has been erased or pushed out meanwhile, removing it would conflict for ever.
    constexpr int mostRemovals = 8;
    if (++replay->settlings <= mostRemovals) {
      workspace.batch.write(RemovedDeadLetter{replay->letter.id, {replay, &replay->letter}});
    }
    writeNote(workspace, replay->note);
  }
  if (!outboxRow || (refusal != nullptr && isCommand)) return;
  if (refusal != nullptr) bury(workspace, {}, *message, *refusal);
  workspace.batch.write(OutboxRow{.key = *outboxRow, .answered = true});
}

}  // namespace skald
