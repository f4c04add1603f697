#include "tools/scenario/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compiler/table/transition_table.hpp"
#include "tools/scenario/sample.hpp"
#include "tools/scenario/text.hpp"

namespace skald::scenario {
namespace {

bool isUnchanged(const Instance& before, const Instance& after) {
  return before.revision == after.revision && before.state == after.state && before.status() == after.status() &&
         before.data == after.data && before.wakeAt() == after.wakeAt() &&
         before.deferred.size() == after.deferred.size();
}

/// Nothing if the instance refused the message, kept it as a dead letter and stayed as it was.
std::optional<std::string> findViolation(Simulation& fork, const InstanceView& before, const Message& message) {
  const Result<Receipt> receipt = fork.deliver(message);
  if (!receipt) return "it could not be delivered: " + receipt.problem().message;
  const auto own = std::ranges::find(receipt->instances, before.address, &InstanceOutcome::address);
  const Outcome outcome = own != receipt->instances.end() ? own->outcome : receipt->outcome;
  if (outcome != Outcome::Rejected) return fmt::format("its outcome was `{}`", nameOf(outcome));
  const bool buried = std::ranges::any_of(fork.timeline(), [&](const Happening& happening) {
    const auto* letter = std::get_if<DeadLetter>(&happening.what);
    return letter != nullptr && letter->message.id == message.id;
  });
  if (!buried) return "it was not kept as a dead letter";
  // Another saga that took the message may have gone on to send this instance something.
  if (receipt->outcome != Outcome::Rejected || before.instance.status() == Status::Absent) return std::nullopt;
  if (!isUnchanged(before.instance, fork.inspect(before.address).value().instance)) return "it changed the instance";
  return std::nullopt;
}

void tryIllegal(IllegalCell& cell, Simulation& fork, const InstanceView& before, Message message) {
  message.id = "illegal";
  const std::optional<std::string> violation = findViolation(fork, before, message);
  cell.verdict = violation ? IllegalCell::Verdict::Violated : IllegalCell::Verdict::Rejected;
  cell.violation = violation.value_or("");
}

}  // namespace

void Coverage::include(const Suite& suite, const std::vector<const HostedSaga*>& sagas, compiler::FileId file) {
  for (const HostedSaga* saga : sagas) {
    const compiler::FileId home = saga->plan.saga->span.file;
    const std::string& path = compilation_.sources[home].path();
    if (home != file && path.starts_with("std.") && !path.ends_with(".saga")) continue;
    const auto [entry, isNew] = subjects_.try_emplace(saga->id, Subject{saga});
    if (!isNew) continue;
    planProbes(entry->second);
    probeWithoutInstance(suite, entry->second);
  }
}

void Coverage::planProbes(Subject& subject) const {
  const model::Saga& saga = *subject.saga->plan.saga;
  const auto table = compiler::table::buildTable(compilation_.model, compilation_.sources, subject.saga->id);
  for (const compiler::table::Row& row : table.rows) {
    const model::StateId state = row.state.value_or(model::rootState);
    const Location location = locationOf(compilation_.sources, row.state ? saga.states[state].span : saga.span);
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
      const std::optional<model::MessageId> message = table.columns[column].message;
      if (!message || !row.cells[column].alwaysIllegal()) continue;
      subject.probes[compiler::runtimeId(state)].push_back(
          {*message, {row.name, table.columns[column].name, location}});
    }
  }
}

void Coverage::probeWithoutInstance(const Suite& suite, Subject& subject) {
  const Program& program = *subject.saga->program;
  for (Probe& probe : subject.probes[rootState]) {
    const MessageId type = subject.saga->plan.shapes.messages.at(probe.message);
    const auto empty = Simulation::make({subject.saga->program}, {}).value();
    tryIllegal(probe.cell, *empty, {}, suite.encode(probe.message, sampleOf(program, program.messages[type].shape)));
  }
}

void Coverage::probe(const Suite& suite, Simulation& simulation, std::size_t firstHappening) {
  std::set<Address> stepped;
  for (const Happening& happening : std::span{simulation.timeline()}.subspan(firstHappening)) {
    if (const auto* step = std::get_if<Happening::Stepped>(&happening.what)) stepped.insert(step->address);
  }
  for (const Address& address : stepped) {
    const Result<InstanceView> view = simulation.inspect(address);
    if (view && view->instance.status() != Status::Absent && !view->instance.isBusy())
      probeInstance(suite, simulation, *view);
  }
}

void Coverage::probeInstance(const Suite& suite, const Simulation& simulation, const InstanceView& view) {
  const HostedSaga& saga = suite.saga(view.address.saga, view.instance.version);
  const auto subject = subjects_.find(saga.id);
  // One that an operator terminated has finished in a state that is not final.
  const bool restsInState = isLive(view.instance.status()) || saga.program->states[view.instance.state].isFinal();
  if (subject == subjects_.end() || !restsInState) return;
  for (Probe& probe : subject->second.probes[view.instance.state]) {
    if (probe.cell.verdict == IllegalCell::Verdict::Rejected || probe.cell.verdict == IllegalCell::Verdict::Violated)
      continue;
    probe.cell.verdict = IllegalCell::Verdict::Uncorrelated;
    const MessageId type = saga.plan.shapes.messages.at(probe.message);
    if (const std::optional<Value> data = sampleFor(*saga.program, type, view.instance)) {
      tryIllegal(probe.cell, *simulation.fork(), view, suite.encode(probe.message, *data));
    }
  }
}

void Coverage::record(const Suite& suite, const std::vector<effect::Reached>& trace) {
  for (const effect::Reached& part : trace) {
    const auto subject = subjects_.find(suite.saga(part.program->saga, part.program->version).id);
    if (subject != subjects_.end()) subject->second.reached.add(part);
  }
}

std::vector<SagaCoverage> Coverage::report() const {
  std::vector<SagaCoverage> sagas;
  for (const auto& [id, subject] : subjects_) {
    const model::Saga& source = *subject.saga->plan.saga;
    SagaCoverage& saga =
        sagas.emplace_back(SagaCoverage{source.name, source.version, locationOf(compilation_.sources, source.span),
                                        subject.reached.targets(compilation_, *subject.saga)});
    for (const auto& [state, probes] : subject.probes) {
      for (const Probe& probe : probes) saga.illegalCells.push_back(probe.cell);
    }
  }
  return sagas;
}

}  // namespace skald::scenario
