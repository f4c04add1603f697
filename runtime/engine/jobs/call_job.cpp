#include "runtime/engine/effects.hpp"
#include "runtime/engine/jobs/stepper.hpp"
#include "runtime/engine/jobs/submission_job.hpp"

namespace skald {
namespace {

struct CallProgress {
  RowBySerial caller;
  Stepper stepper;
  std::optional<Result<Receipt>> result;
};

class CallJob final : public SubmissionJob<CallProgress> {
 public:
  CallJob(Submission&& submission, std::string_view callId, CallInput input)
      : SubmissionJob{std::move(submission)}, id_{Uuid::parse(callId)}, sender_{id_ ? senderOf(*id_) : std::nullopt} {
    if (sender_) input_ = input(submission_, sender_->number);
  }

  bool prefetch(Workspace& workspace) override {
    return fetch(workspace) && (!isKnown() || progress_.stepper.prefetch(workspace, *progress_.caller.row, input_));
  }

  bool execute(Workspace& workspace) override {
    if (!progress_.result && !(fetch(workspace) && answer(workspace))) return false;
    if (!progress_.stepper.releaseHeld(workspace)) return false;
    submission_.settle(workspace, *progress_.result, false);
    progress_.caller = {};
    return true;
  }

  void finish(Workspace& workspace) override {
    Result<Receipt>& result = *progress_.result;
    if (!result || submission_.waitFor != Wait::For::Final || result->outcome == Outcome::Rejected) {
      return submission_.done(std::move(result));
    }
    std::vector<Waiters::Watched> watched{{sender_->serial, result->instances.front()}};
    workspace.waiters.add(std::move(*result), std::move(watched), Wait::For::Final, submission_.waitUntil,
                          std::move(submission_.done));
  }

 private:
  bool fetch(Workspace& workspace) { return !sender_ || progress_.caller.fetch(workspace, sender_->serial); }

  [[nodiscard]] bool isKnown() const {
    const Row* row = progress_.caller.row.get();
    return row != nullptr && (row->damage || (row->instance.run != 0 && row->instance.idOf(sender_->number) == *id_));
  }

  bool answer(Workspace& workspace) {
    if (!isKnown()) {
      progress_.result = Problem{"unknown_call", "no call with this id has been made"};
      return true;
    }
    const RowPointer& row = progress_.caller.row;
    workspace.recovery.noteAnswer(row->instance.calls.find(sender_->number), workspace.now);
    auto decision = progress_.stepper.advance(workspace, row, input_);
    if (!decision) return false;
    if (decision->refused) {
      if (submission_.misfit == Misfit::Quarantine) {
        quarantine(workspace, row->address, *submission_.message, *decision->error);
      }
      progress_.result = std::move(*decision->error);
    } else {
      Receipt receipt{.id = submission_.message->id, .outcome = decision->outcome, .error = std::move(decision->error)};
      receipt.instances.push_back(outcomeAt(*row, decision->outcome));
      progress_.result = std::move(receipt);
    }
    return true;
  }

  std::optional<Uuid> id_;
  std::optional<Sender> sender_;
  Input input_;
};

}  // namespace

std::unique_ptr<Job> makeCallJob(Submission submission, std::string_view callId, CallInput input) {
  return std::make_unique<CallJob>(std::move(submission), callId, input);
}

}  // namespace skald
