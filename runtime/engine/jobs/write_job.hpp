#pragma once

#include <functional>

#include "runtime/engine/jobs/job.hpp"
#include "runtime/engine/workspace.hpp"

namespace skald {

/// Writes that involve no instance. Unless it `repeats` it is never retried, since what it was decided on may no longer
/// hold: `done` is told `conflict` if they may not be stored.
class WriteJob final : public Job {
 public:
  using Writer = std::function<Result<>(Workspace&)>;

  WriteJob(Writer writer, Callback<> done, bool barrier, bool repeats = false)
      : writer_{std::move(writer)}, done_{std::move(done)}, barrier_{barrier}, repeats_{repeats} {}

  bool prefetch(Workspace& /*workspace*/) override { return true; }
  bool execute(Workspace& workspace) override {
    result_ = result_ ? Problem{"conflict", "something else changed it at the same time"} : writer_(workspace);
    return true;
  }
  void finish(Workspace& /*workspace*/) override { done_(std::move(*result_)); }
  void restart() override {
    if (repeats_) result_.reset();
  }
  void fail(Workspace& /*workspace*/, const Problem& problem) override { done_(problem); }
  [[nodiscard]] bool isBarrier() const override { return barrier_; }

 private:
  Writer writer_;
  Callback<> done_;
  bool barrier_;
  bool repeats_;
  std::optional<Result<>> result_;
};

}  // namespace skald
