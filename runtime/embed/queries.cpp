#include "runtime/embed/queries.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/core/failure.hpp"
#include "runtime/core/json.hpp"
#include "runtime/core/unicode.hpp"

namespace skald::embed {
namespace {

constexpr std::size_t rowsInOnePage = 1000;

Result<Snapshot<AnySaga>> snapshotOf(const InstanceView& view) try {
  const Program& program = view.program();
  const Instance& instance = view.instance;
  Snapshot<AnySaga> snapshot{
      {view.address.saga, view.address.key, program.states[instance.state].name, instance.status(), instance.revision},
      instance.version};
  for (const Slot& slot : program.slots) {
    const Value& value = instance.data[program.slots.idOf(slot).index];
    if (value.isNone() && !program.types[slot.type].optional) continue;
    std::string json;
    appendJson(json, program, slot.type, value);
    snapshot.data.emplace(slot.name, Json{std::move(json)});
  }
  return snapshot;
} catch (const Failure& failure) {
  return Problem{"unreadable_instance", failure.what()};
}

/// Reads pages until it has `most` rows or the list ends. `Page::next` is then where to go on.
template <class Row, class Source>
void gatherPages(const Source& source, Page<Row> gathered, std::size_t most, const Callback<Page<Row>>& done) {
  PageRequest request{gathered.next, std::min(rowsInOnePage, most - gathered.items.size())};
  source(std::move(request), [=, gathered = std::move(gathered)](Result<Page<Row>> page) mutable {
    if (!page) return done(page.problem());
    std::ranges::move(page->items, std::back_inserter(gathered.items));
    gathered.next = page->next;
    if (gathered.next.empty() || gathered.items.size() >= most) return done(std::move(gathered));
    gatherPages(source, std::move(gathered), most, done);
  });
}

bool hasLeafState(const Versions& saga, const std::string& name) {
  return std::ranges::any_of(saga.programs, [&](const ProgramPointer& program) {
    const auto state = std::ranges::find(program->states, name, &State::name);
    return state != program->states.end() &&
           std::ranges::count(program->states, program->states.idOf(*state), &State::parent) == 0;
  });
}

Result<InstanceFilter> filterFor(Ground& ground, const std::string& saga, const std::string& state,
                                 std::optional<Status> status) {
  const auto versions = ground.engine().catalog()->needSaga(saga);
  if (!versions) return versions.problem();
  InstanceFilter filter{.saga = (*versions)->current().saga, .status = status};
  if (state.empty()) return filter;
  if (!hasLeafState(**versions, state)) {
    return Problem{"invalid_query", fmt::format("{} has no leaf state {}", filter.saga, excerptOf(state))};
  }
  filter.states = {state};
  return filter;
}

}  // namespace

Problem notRunning() { return {"not_running", "the host has not started, or has stopped"}; }

void readSnapshot(Ground& ground, const Address& address, Callback<Snapshot<AnySaga>> done) {
  ground.engine().inspect(address, [done = std::move(done)](Result<InstanceView> view) {
    done(detail::converted(std::move(view), snapshotOf));
  });
}

void readHistory(Ground& ground, const Address& address, const Callback<std::vector<HistoryEntry>>& done) {
  const Result<Address> stored = ground.engine().resolve(address);
  if (!stored) return done(stored.problem());
  const auto source = [&ground, address = *stored](PageRequest request, Callback<Page<AuditRecord>> read) {
    ground.store().history(address, std::move(request), std::move(read));
  };
  gatherPages<AuditRecord>(source, {}, SIZE_MAX, [done](const Result<Page<AuditRecord>>& page) {
    if (!page) return done(page.problem());
    std::vector<HistoryEntry> entries;
    for (const AuditRecord& record : page->items) {
      entries.push_back({record.revision, record.from, record.to, record.outcome, record.message, record.messageId,
                         record.actor, record.time, record.reason});
    }
    done(std::move(entries));
  });
}

void listInstances(Ground& ground, const std::string& saga, const InstanceQuery& query,
                   const Callback<InstanceList>& done) {
  const Result<InstanceFilter> filter = filterFor(ground, saga, query.state, query.status);
  if (!filter) return done(filter.problem());
  if (query.limit == 0) return done(Problem{"invalid_query", "`limit` must be at least 1"});
  const auto source = [&ground, filter](PageRequest request, Callback<Page<InstanceRow>> read) {
    ground.store().instances(*filter, std::move(request), std::move(read));
  };
  gatherPages<InstanceRow>(source, {.next = query.after}, query.limit, [done](const Result<Page<InstanceRow>>& page) {
    if (!page) return done(page.problem());
    InstanceList list{.next = page->next};
    for (const InstanceRow& row : page->items) {
      list.items.push_back({row.address.saga, row.address.key, row.state, row.status, row.revision});
    }
    done(std::move(list));
  });
}

void countVersions(Ground& ground, const std::string& saga, const Callback<std::vector<VersionSummary>>& done) {
  const auto found = ground.engine().catalog()->needSaga(saga);
  if (!found) return done(found.problem());
  ground.store().census({.saga = (*found)->current().saga}, [versions = **found, done](Result<Census> census) {
    if (!census) return done(census.problem());
    std::vector<VersionSummary> summaries;
    for (const ProgramPointer& program : versions.programs) {
      const Headcount& count = (*census)[{program->saga, program->version}];
      summaries.push_back({program->version, program.get() == &versions.current(),
                           versions.retired.contains(program->version), count.live, count.finished});
    }
    done(std::move(summaries));
  });
}

void migrateInstances(Ground& ground, const std::string& saga, const MigrateOptions& options,
                      const Callback<Migrated>& done) {
  Result<InstanceFilter> filter = filterFor(ground, saga, options.state, options.status);
  if (!filter) return done(filter.problem());
  if (options.from) filter->versions = {*options.from};
  ground.engine().migrate({*filter, options.key, options.to, options.dryRun, options.actor}, {},
                          [done](const Result<MigrationReport>& report) {
                            if (!report) return done(report.problem());
                            Migrated outcome{report->migrated, report->waiting, report->skipped, report->failed};
                            for (const auto& [key, problem] : report->failures)
                              outcome.failures.emplace_back(key, problem);
                            done(std::move(outcome));
                          });
}

void EndWaits::add(const Address& address, Duration timeout, Callback<Snapshot<AnySaga>> done) {
  const Result<Address> stored = closed_ ? notRunning() : ground_.engine().resolve(address);
  if (!stored) return done(stored.problem());
  const Ticket ticket{*stored, ++tickets_};
  const Duration deadline = ground_.elapsed() + std::clamp(timeout, Duration{}, longestWait);
  waiting_.emplace(ticket, Waiting{deadline, std::move(done)});
  check(ticket);
  if (ground_.store().coordinator() != nullptr && !std::exchange(looksAgain_, true)) lookAgain();
}

// Another node's commits are not seen here.
void EndWaits::lookAgain() {
  constexpr Duration leastPause = std::chrono::milliseconds{100};
  constexpr Duration pauseForEach = std::chrono::microseconds{500};
  ground_.after(leastPause + pauseForEach * std::ssize(waiting_), [this] {
    looksAgain_ = !waiting_.empty();
    for (const auto& [ticket, waiting] : waiting_) check(ticket);
    if (looksAgain_) lookAgain();
  });
}

void EndWaits::stored(const Unit& unit) {
  if (waiting_.empty()) return;
  for (const InstanceWrite& write : unit.instances) {
    if (!isFinished(write.row.status)) continue;
    auto one = waiting_.lower_bound({write.row.address, 0});
    for (; one != waiting_.end() && one->first.first == write.row.address; ++one) {
      ground_.post([this, ticket = one->first] { check(ticket); });
    }
  }
}

void EndWaits::close() {
  closed_ = true;
  while (!waiting_.empty()) end(Ticket{waiting_.begin()->first}, notRunning());
}

// The deadline counts only after a first look, so that no timeout is too short for an instance that has ended.
void EndWaits::check(const Ticket& ticket) {
  readSnapshot(ground_, ticket.first, [this, ticket](Result<Snapshot<AnySaga>> snapshot) {
    if (snapshot ? isFinished(snapshot->status) : snapshot.problem().code != "not_found") {
      return end(ticket, std::move(snapshot));
    }
    if (const auto one = waiting_.find(ticket); one != waiting_.end()) {
      byDeadline_.emplace(one->second.deadline, ticket);
      sweepBy(one->second.deadline);
    }
  });
}

void EndWaits::end(const Ticket& ticket, Result<Snapshot<AnySaga>> result) {
  if (const auto one = waiting_.extract(ticket)) {
    byDeadline_.erase({one.mapped().deadline, ticket});
    one.mapped().done(std::move(result));
  }
}

// A timer cannot be taken back, so waits share the earliest.
void EndWaits::sweepBy(Duration deadline) {
  if (!sweeps_.empty() && *sweeps_.begin() <= deadline) return;
  sweeps_.insert(deadline);
  ground_.after(deadline - ground_.elapsed(), [this, deadline] {
    sweeps_.erase(deadline);
    while (!byDeadline_.empty() && byDeadline_.begin()->first <= ground_.elapsed()) {
      const Ticket ticket = byDeadline_.begin()->second;
      end(ticket, Problem{"timed_out", fmt::format("no {} with the key {} has ended in time", ticket.first.saga,
                                                   excerptOf(ticket.first.key))});
    }
    if (!byDeadline_.empty()) sweepBy(byDeadline_.begin()->first);
  });
}

}  // namespace skald::embed
