#include "runtime/engine/jobs/submission.hpp"

#include "runtime/engine/effects.hpp"

namespace skald {

void Submission::settle(Workspace& workspace, const Result<Receipt>& result, bool isCommand) const {
  if (result && isReplay()) workspace.batch.write(RemovedDeadLetter{deadLetterId});
  if (!outboxRow || (!result && isCommand)) return;
  if (!result) bury(workspace, {}, *message, result.problem());
  workspace.batch.write(OutboxRow{*outboxRow});
}

}  // namespace skald
