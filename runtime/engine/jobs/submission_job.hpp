#pragma once

#include <utility>

#include "runtime/engine/jobs/submission.hpp"

namespace skald {

/// A job that answers a submission. `Progress` is all that a restart forgets, and has a `stepper`.
template <class Progress>
class SubmissionJob : public Job {
 public:
  explicit SubmissionJob(Submission&& submission) : submission_{std::move(submission)} {}

  void restart() final { progress_ = {}; }
  void fail(Workspace& /*workspace*/, const Problem& problem) final { submission_.done(problem); }
  [[nodiscard]] std::size_t weight() const final { return weight_; }
  [[nodiscard]] bool holdsBatchOpen() const final { return progress_.stepper.isReleasing(); }

 protected:
  Submission submission_;
  Progress progress_;

 private:
  std::size_t weight_ = submission_.message->weight();
};

}  // namespace skald
