#include "runtime/engine/effects.hpp"
#include "runtime/engine/jobs/stepper.hpp"
#include "runtime/engine/jobs/submission_job.hpp"
#include "runtime/engine/outbox.hpp"
#include "runtime/engine/warming.hpp"

namespace skald {
namespace {

struct CallProgress {
  RowBySerial caller;
  Stepper stepper;
  std::optional<Outcome> outcome;
  bool refused = false;
  std::unique_ptr<Problem> error;
  std::vector<InstanceOutcome> instances;
};

class CallJob final : public SubmissionJob<CallProgress> {
 public:
  CallJob(Submission&& submission, std::string_view callId, CallInput input)
      : SubmissionJob{std::move(submission)},
        id_{Uuid::parse(callId).value_or(Uuid{})},
        sender_{senderOf(id_)},
        inputFor_{input} {}

  bool prefetch(Workspace& workspace) override {
    return fetch(workspace) && (!isKnown() || progress_.stepper.prefetch(workspace, *progress_.caller.row, input()));
  }

  void warm(const Workspace& workspace, std::size_t depth) const override {
    skald::warm(*submission_.message, depth);
    if (const Row* row = sender_ ? workspace.cache.peek(sender_->serial) : nullptr) skald::warm(*row, depth);
  }

  bool execute(Workspace& workspace) override {
    if (!progress_.outcome && !(fetch(workspace) && answer(workspace))) return false;
    if (!progress_.stepper.releaseHeld(workspace)) return false;
    submission_.settle(workspace, progress_.refused ? progress_.error.get() : nullptr, false);
    progress_.caller = {};
    return true;
  }

  void finish(Workspace& workspace) override {
    if (progress_.refused) return submission_.done(std::move(*progress_.error));
    const Message& message = *submission_.message;
    if (submission_.lender != nullptr)
      submission_.lender->answered(*sender_, message.error && message.error->transient);
    Receipt receipt{.outcome = *progress_.outcome, .instances = std::move(progress_.instances)};
    if (submission_.waitFor != Wait::For::Outcome) receipt.id = message.id;
    if (progress_.error) receipt.error = std::move(*progress_.error);
    if (submission_.waitFor != Wait::For::Final || receipt.outcome == Outcome::Rejected) {
      return submission_.done(std::move(receipt));
    }
    std::vector<Waiters::Watched> watched{{sender_->serial, receipt.instances.front()}};
    workspace.waiters.add(std::move(receipt), std::move(watched), Wait::For::Final, submission_.waitUntil,
                          std::move(submission_.done));
  }

 private:
  [[nodiscard]] Input input() const { return inputFor_(submission_, sender_->number); }
  bool fetch(Workspace& workspace) { return !sender_ || progress_.caller.fetch(workspace, sender_->serial); }

  [[nodiscard]] bool isKnown() const {
    const Row* row = progress_.caller.row.get();
    return row != nullptr && (row->damage || (row->instance.run != 0 && row->instance.idOf(sender_->number) == id_));
  }

  bool answer(Workspace& workspace) {
    if (!isKnown()) {
      conclude(Outcome::Rejected, Problem{"unknown_call", "no call with this id has been made"}, true);
      return true;
    }
    const RowPointer& row = progress_.caller.row;
    workspace.recovery.noteAnswer(row->instance.calls.find(sender_->number), workspace.now);
    auto decision = progress_.stepper.advance(workspace, row, input());
    if (!decision) return false;
    if (decision->refused && submission_.misfit == Misfit::Quarantine) {
      quarantine(workspace, row->address, *submission_.message, *decision->error);
    }
    if (!decision->refused && submission_.waitFor != Wait::For::Outcome) {
      progress_.instances.push_back(outcomeAt(*row, decision->outcome));
    }
    conclude(decision->outcome, std::move(decision->error), decision->refused);
    return true;
  }

  void conclude(Outcome outcome, std::optional<Problem>&& error, bool refused) {
    progress_.outcome = outcome;
    progress_.refused = refused;
    if (error) progress_.error = std::make_unique<Problem>(std::move(*error));
  }

  Uuid id_;
  std::optional<Sender> sender_;
  CallInput inputFor_;
};

}  // namespace

std::unique_ptr<Job> makeCallJob(Submission&& submission, std::string_view callId, CallInput input) {
  return std::make_unique<CallJob>(std::move(submission), callId, input);
}

}  // namespace skald
