#include "runtime/engine/jobs/submission.hpp"

#include "runtime/engine/effects.hpp"

namespace skald {

void Submission::settle(Workspace& workspace, const Result<Receipt>& result, bool isCommand) const {
  if (result && isReplay()) {
    // If the letter has been erased or pushed out meanwhile, removing it would conflict for ever.
    constexpr int mostRemovals = 8;
    if (++replay->settlings <= mostRemovals) {
      workspace.batch.write(RemovedDeadLetter{replay->letter.id, {replay, &replay->letter}});
    }
    writeNote(workspace, replay->note);
  }
  if (!outboxRow || (!result && isCommand)) return;
  if (!result) bury(workspace, {}, *message, result.problem());
  workspace.batch.write(OutboxRow{.key = *outboxRow, .answered = true});
}

}  // namespace skald
