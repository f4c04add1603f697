#include "runtime/engine/jobs/instance_jobs.hpp"

#include <fmt/core.h>

#include "runtime/engine/jobs/stepper.hpp"

namespace skald {
namespace {

class WakeJob final : public Job {
 public:
  WakeJob(std::uint64_t serial, Callback<> done) : serial_{serial}, done_{std::move(done)} {}

  bool prefetch(Workspace& workspace) override {
    return sleeper_.fetch(workspace, serial_) && (!sleeper_.row || stepper_.prefetch(workspace, *sleeper_.row, Wake{}));
  }

  bool execute(Workspace& workspace) override {
    if (!sleeper_.fetch(workspace, serial_)) return false;
    if (const RowPointer& row = sleeper_.row; row && !woken_) {
      row->snoozeUntil = row->damage ? workspace.now + std::chrono::hours{1}
                                     : workspace.recovery.holdsUntil(row->instance, workspace.now);
      if (row->damage) workspace.link.observer().troubled(*row->damage);
      if (row->snoozeUntil <= workspace.now && !stepper_.advance(workspace, row, Wake{})) return false;
      woken_ = true;
      // Even if nothing was due after all, the stored wake-up must move on.
      workspace.batch.use(row);
      row->changed = true;
    }
    return stepper_.releaseHeld(workspace);
  }

  void finish(Workspace& /*workspace*/) override { done_({}); }
  void fail(Workspace& /*workspace*/, const Problem& problem) override { done_(problem); }
  void restart() override {
    sleeper_ = {};
    stepper_ = {};
    woken_ = false;
  }
  [[nodiscard]] bool holdsBatchOpen() const override { return stepper_.isReleasing(); }

 private:
  std::uint64_t serial_;
  Callback<> done_;
  RowBySerial sleeper_;
  Stepper stepper_;
  bool woken_ = false;
};

/// A job that needs an existing instance, and gives a `T`.
template <class T>
class AddressedJob : public Job {
 public:
  AddressedJob(Address address, Callback<T> done) : address_{std::move(address)}, done_{std::move(done)} {}

  bool prefetch(Workspace& workspace) final { return fetch(workspace) && prepare(workspace, *row_, stepper_); }

  bool execute(Workspace& workspace) final {
    if (!result_ && fetch(workspace)) {
      if (row_->damage) {
        result_ = *row_->damage;
      } else if (row_->instance.run == 0) {
        result_ = Problem{"not_found", fmt::format("there is no {} with the key {}", address_.saga, address_.key)};
      } else {
        result_ = visit(workspace, row_, stepper_);
      }
      // A job that still waits for a load must leave nothing in the batch.
      if (result_) workspace.batch.use(row_);
    }
    return result_ && stepper_.releaseHeld(workspace);
  }

  void finish(Workspace& /*workspace*/) final { done_(std::move(*result_)); }
  void fail(Workspace& /*workspace*/, const Problem& problem) final { done_(problem); }
  void restart() final {
    row_.reset();
    stepper_ = {};
    result_.reset();
  }
  [[nodiscard]] bool holdsBatchOpen() const final { return stepper_.isReleasing(); }

 private:
  bool fetch(Workspace& workspace) {
    if (!row_) row_ = workspace.cache.row(address_);
    return row_->loaded;
  }

  /// Asks for what `visit` will need besides the row.
  virtual bool prepare(Workspace& /*workspace*/, const Row& /*row*/, Stepper& /*stepper*/) { return true; }
  /// Gives nothing if it has to wait for a load.
  virtual std::optional<Result<T>> visit(Workspace& workspace, const RowPointer& row, Stepper& stepper) = 0;

  Address address_;
  Callback<T> done_;
  RowPointer row_;
  Stepper stepper_;
  std::optional<Result<T>> result_;
};

class RepairJob final : public AddressedJob<Receipt> {
 public:
  RepairJob(Address address, Repair repair, Callback<Receipt> done)
      : AddressedJob{std::move(address), std::move(done)}, repair_{std::move(repair)} {}

 private:
  std::optional<Result<Receipt>> visit(Workspace& workspace, const RowPointer& row, Stepper& stepper) override {
    const Repair& repair = std::get<Repair>(repair_);
    const auto decision =
        repair.dryRun ? stepper.rehearse(workspace, *row, repair_) : stepper.advance(workspace, row, repair_);
    if (!decision) return std::nullopt;
    if (decision->refused) return *decision->error;
    if (repair.action == Repair::Action::Erase && !repair.dryRun) {
      workspace.batch.write(std::make_unique<Erasure>(Erasure{row->address, row->instance.serial, workspace.now}));
    }
    return Receipt{.instances = {outcomeAt(*row, Outcome::Applied)}};
  }

  Input repair_;
};

class MigrateJob final : public AddressedJob<Receipt> {
 public:
  MigrateJob(Address address, std::shared_ptr<const MigrationOrder> order, Callback<Receipt> done)
      : AddressedJob{std::move(address), std::move(done)},
        order_{std::move(order)},
        input_{Migrate{order_->to, order_->actor}} {}

 private:
  bool prepare(Workspace& workspace, const Row& row, Stepper& stepper) override {
    return row.instance.run == 0 || stepper.prefetch(workspace, row, input_);
  }

  std::optional<Result<Receipt>> visit(Workspace& workspace, const RowPointer& row, Stepper& stepper) override {
    const InstanceOutcome before = outcomeAt(*row, Outcome::Ignored);
    if (!order_->filter.admits(row->address.saga, row->instance.version, before.state, before.status)) {
      return Receipt{.outcome = Outcome::Ignored};
    }
    const auto decision =
        order_->dryRun ? stepper.rehearse(workspace, *row, input_) : stepper.advance(workspace, row, input_);
    if (!decision) return std::nullopt;
    if (decision->refused) return *decision->error;
    return Receipt{.outcome = decision->outcome};
  }

  std::shared_ptr<const MigrationOrder> order_;
  Input input_;
};

class InspectJob final : public AddressedJob<InstanceView> {
 public:
  using AddressedJob::AddressedJob;

 private:
  std::optional<Result<InstanceView>> visit(Workspace& workspace, const RowPointer& row,
                                            Stepper& /*stepper*/) override {
    return InstanceView{row->address, workspace.catalog, row->versions, row->instance};
  }
};

}  // namespace

std::unique_ptr<Job> makeWakeJob(std::uint64_t serial, Callback<> done) {
  return std::make_unique<WakeJob>(serial, std::move(done));
}

std::unique_ptr<Job> makeRepairJob(Address address, Repair repair, Callback<Receipt> done) {
  return std::make_unique<RepairJob>(std::move(address), std::move(repair), std::move(done));
}

std::unique_ptr<Job> makeMigrateJob(Address address, std::shared_ptr<const MigrationOrder> order,
                                    Callback<Receipt> done) {
  return std::make_unique<MigrateJob>(std::move(address), std::move(order), std::move(done));
}

std::unique_ptr<Job> makeInspectJob(Address address, Callback<InstanceView> done) {
  return std::make_unique<InspectJob>(std::move(address), std::move(done));
}

}  // namespace skald
