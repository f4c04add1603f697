#include "runtime/engine/migrator.hpp"

#include <fmt/core.h>

#include "runtime/core/migration/plan.hpp"
#include "runtime/engine/jobs/instance_jobs.hpp"

namespace skald {
namespace {

constexpr std::size_t instancesPerPage = 512;
constexpr std::size_t reportsKept = 50;

bool asksTheSame(const MigrationOrder& left, const MigrationOrder& right) {
  return left.filter == right.filter && left.key == right.key && left.to == right.to;
}

}  // namespace

Result<> Migrator::complete(MigrationOrder& order) const {
  InstanceFilter& filter = order.filter;
  const auto target = deployments_.find(filter.saga, order.to);
  if (!target) return target.problem();
  filter.saga = (*target)->saga;
  filter.liveOnly = filter.liveOnly || (!filter.status && order.key.empty());
  const Versions& versions = *workspace_.catalog->saga(filter.saga);
  if (versions.retired.contains(order.to)) {
    return Problem{"not_allowed", fmt::format("version {} of {} is retired", order.to, filter.saga)};
  }
  for (const std::uint32_t version : filter.versions) {
    if (const auto source = deployments_.find(filter.saga, version); !source) return source.problem();
  }
  if (filter.versions.empty()) {
    for (const ProgramPointer& program : versions.programs) {
      if (program->version < order.to) filter.versions.push_back(program->version);
    }
  }
  if (!filter.versions.empty() && std::ranges::max(filter.versions) < order.to) return {};
  return Problem{"not_allowed",
                 fmt::format("instances migrate only to a higher version, so none can go to version {}", order.to)};
}

void Migrator::begin(MigrationOrder order, Callback<MigrationPointer> begun, Callback<MigrationReport> ended) {
  if (!begun) begun = [](const Result<MigrationPointer>& /*report*/) {};
  if (!ended) ended = [](const Result<MigrationReport>& /*report*/) {};
  Result<> accepted = complete(order);
  const auto rival = std::ranges::find_if(runs_, [&](const RunPointer& run) {
    return !run->finished && !run->order.dryRun && !order.dryRun && run->order.filter.saga == order.filter.saga;
  });
  // Another engine may be carrying out the stored one.
  const auto stored = deployments_.orders().find(order.filter.saga);
  const bool mayRunElsewhere = workspace_.generation != 0 && !order.dryRun && stored != deployments_.orders().end();
  const MigrationOrder* other = rival != runs_.end() ? &(*rival)->order : mayRunElsewhere ? &stored->second : nullptr;
  if (accepted && other != nullptr && !asksTheSame(*other, order)) {
    accepted = Problem{"not_allowed", fmt::format("another migration of {}, to version {}, is under way",
                                                  order.filter.saga, other->to)};
  }
  if (!accepted) {
    workspace_.link.answerLater(std::move(begun), accepted.problem());
    return workspace_.link.answerLater(std::move(ended), accepted.problem());
  }
  if (rival != runs_.end()) {
    (*rival)->listeners.push_back(std::move(ended));
    return workspace_.link.answerLater(std::move(begun), MigrationPointer{*rival});
  }

  const auto oldest = std::ranges::find_if(runs_, [](const RunPointer& run) { return run->finished; });
  if (runs_.size() >= reportsKept && oldest != runs_.end()) runs_.erase(oldest);
  const RunPointer run = runs_.emplace_back(std::make_shared<Run>());
  run->id = workspace_.newId();
  run->order = std::move(order);
  run->listeners.push_back(std::move(ended));
  prepare(run, [this, run, begun = std::move(begun)](const Result<>& prepared) {
    if (prepared) {
      begun(MigrationPointer{run});
      return advance(run);
    }
    run->problem = prepared.problem();
    begun(prepared.problem());
    end(*run);
  });
}

void Migrator::resume() {
  for (const auto& [saga, order] : deployments_.orders()) begin(order, {}, {});
}

bool Migrator::resume(const MigrationOrder& order) {
  const bool isBusy = stopped_ || std::ranges::any_of(runs_, [&](const RunPointer& run) {
                        return !run->finished && !run->order.dryRun && run->order.filter.saga == order.filter.saga;
                      });
  if (!isBusy) begin(order, {}, {});
  return !isBusy;
}

/// Refuses before anything has moved if the way from a version that has instances is unsafe.
Result<> Migrator::survey(Run& run, const Census& census) const {
  for (const auto& [version, count] : census) {
    run.total += count.live + count.finished;
    for (const MigrationPlan* plan : workspace_.catalog->saga(version.first)->path(version.second, run.order.to)) {
      if (!plan->hazards.empty()) return plan->refusal();
    }
  }
  return {};
}

void Migrator::prepare(const RunPointer& run, const Callback<>& prepared) {
  if (!run->order.key.empty()) {
    deployments_.expectArrivals();
    run->total = 1;
    run->exhausted = true;
    take(run, {run->order.filter.saga, run->order.key});
    return workspace_.link.answerLater(prepared, Result<>{});
  }
  const auto counted = [this, run, prepared](const Result<Census>& census) {
    const Result<> safe = census ? survey(*run, *census) : storeUnavailable(census.problem());
    if (!safe || run->order.dryRun) return prepared(safe);
    deployments_.storeOrder(run->order.filter.saga, run->order, prepared);
  };
  workspace_.link.store.census(run->order.filter, workspace_.link.expect<Census>(counted));
}

// The next page is fetched while the last one is in the pipeline.
void Migrator::advance(const RunPointer& run) {
  if (run->fetching || run->finished) return;
  if (stopped_ && !run->exhausted) run->problem = Problem{"shutting_down", "the migration goes on at the next start"};
  if (run->exhausted || run->problem) {
    if (run->queued > 0) return;
    if (run->problem || run->order.dryRun || !run->order.key.empty()) return end(*run);
    run->fetching = true;
    // If this fails, the next start only finds nothing left to do.
    return deployments_.storeOrder(run->order.filter.saga, {}, [run](const Result<>& /*removed*/) { end(*run); });
  }
  if (run->queued > instancesPerPage) return;
  run->fetching = true;
  const auto fetched = [this, run](const Result<Page<InstanceRow>>& page) {
    run->fetching = false;
    if (page) {
      for (const InstanceRow& row : page->items) take(run, row.address);
      run->cursor = page->next;
      run->exhausted = page->next.empty();
    } else {
      run->problem = storeUnavailable(page.problem());
    }
    advance(run);
  };
  workspace_.link.store.instances(run->order.filter, {run->cursor, instancesPerPage},
                                  workspace_.link.expect<Page<InstanceRow>>(fetched));
}

void Migrator::take(const RunPointer& run, const Address& address) {
  ++run->queued;
  auto done = [this, run, key = address.key](const Result<Receipt>& receipt) {
    --run->queued;
    if (!receipt && receipt.problem().code == "store_unavailable") {
      run->problem = receipt.problem();
    } else if (!receipt) {
      if (run->failed++ < MigrationReport::mostListed) run->failures.push_back({key, receipt.problem()});
    } else {
      ++(receipt->outcome == Outcome::Applied    ? run->migrated
         : receipt->outcome == Outcome::Deferred ? run->waiting
                                                 : run->skipped);
    }
    advance(run);
  };
  pipeline_.add(makeMigrateJob(address, {run, &run->order}, std::move(done)));
}

void Migrator::end(Run& run) {
  run.finished = true;
  for (const auto& listener : std::exchange(run.listeners, {})) {
    listener(run.problem ? Result<MigrationReport>{*run.problem} : Result<MigrationReport>{run});
  }
}

}  // namespace skald
