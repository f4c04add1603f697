#include "tools/scenario/expect_instance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "runtime/core/migration/conversion.hpp"
#include "runtime/core/migration/plan.hpp"
#include "runtime/core/value_text.hpp"
#include "tools/scenario/pattern.hpp"

namespace skald::scenario {
namespace {

std::optional<Status> wantedStatus(model::ExpectedStatus status) {
  switch (status) {
    case model::ExpectedStatus::Absent: return Status::Absent;
    case model::ExpectedStatus::Running: return Status::Running;
    case model::ExpectedStatus::Stuck: return Status::Stuck;
    case model::ExpectedStatus::Compensating: return Status::Compensating;
    case model::ExpectedStatus::Paused: return Status::Paused;
    case model::ExpectedStatus::Any: break;
  }
  return std::nullopt;
}

/// An instance that compensates has left its leaf, so naming that leaf holds only together with a status.
bool isInState(const InstanceView& view, const std::string& name, bool statusNamed) {
  const Table<State>& states = view.program().states;
  if (view.instance.compensation && !statusNamed) {
    return std::ranges::any_of(view.instance.active,
                               [&](const ActiveState& active) { return states[active.state].name == name; });
  }
  for (StateId state = view.instance.state; state != rootState; state = states[state].parent) {
    if (states[state].name == name) return true;
  }
  return false;
}

std::string situationOf(const InstanceView& view) {
  const Instance& instance = view.instance;
  const Table<State>& states = view.program().states;
  const Status status = instance.status();
  const std::string& state = states[instance.state].name;
  if (instance.compensation) {
    return fmt::format("{} on its way from {} to {}", nameOf(status), state,
                       states[instance.compensation->target].name);
  }
  const bool plain = status == Status::Running || states[instance.state].isFinal();
  return plain ? "in " + state : fmt::format("{} in {}", nameOf(status), state);
}

std::vector<std::string> waitsOf(const Suite& suite, const InstanceView& view) {
  std::vector<std::string> details;
  if (view.instance.trouble) details.push_back("it is stuck because: " + view.instance.trouble->message);
  std::set<std::string> awaited;
  for (const auto& entry : view.instance.calls) {
    const CallRecord& call = entry.value;
    if (!call.open || !call.isBeingDelivered()) continue;
    awaited.insert(suite.nameOf(view.versions->find(call.version)->messages[call.command].wireName));
  }
  if (!awaited.empty()) details.push_back(fmt::format("it waits for an answer to {}", fmt::join(awaited, ", ")));
  return details;
}

std::vector<std::string> otherInstances(const Suite& suite, const Simulation& simulation, const std::string& saga) {
  std::set<std::string> names;
  for (const Happening& happening : simulation.timeline()) {
    const auto* step = std::get_if<Happening::Stepped>(&happening.what);
    if (step != nullptr && step->address.saga == saga && step->record.status != Status::Absent && names.size() < 5) {
      names.insert(suite.show(step->address));
    }
  }
  if (names.empty()) return {};
  return {fmt::format("found {}", fmt::join(names, ", "))};
}

/// The key and the fields that a line names, by the slots of the version that the line was written for.
std::vector<Value> dataAs(const Program& written, const InstanceView& view, const WantedFields& wanted) {
  const Program& actual = view.program();
  std::vector<Value> data(written.slots.size() + 1);
  data.front() = view.instance.key;
  for (const WantedFields::Field& field : wanted.fields()) {
    if (field.position == model::keySlot.index) continue;
    const auto slot = slotNamed(actual, field.name);
    if (!slot)
      throw Mismatch{fmt::format("the instance is on version {}, which has no `{}`", actual.version, field.name)};
    data[field.position] = convertValue(view.instance.data[slot->index], {actual, actual.slots[*slot].type},
                                        {written, written.slots[SlotId{field.position - 1}].type});
  }
  return data;
}

}  // namespace

Address addressOf(const Suite& suite, const model::InstanceName& name, Instant now) {
  const Program& program = *suite.saga(name.saga).program;
  return {program.saga, keyText(program, program.keyType, valueOf(suite, name.key, now))};
}

void expectInstance(const Suite& suite, Simulation& simulation, const model::ExpectInstance& line) {
  const model::Saga& saga = suite.model().sagas[line.instance.saga];
  const Address address = addressOf(suite, line.instance, simulation.now());
  const WantedFields wanted{suite, saga, line.data, simulation.now()};
  const std::optional<Status> status = wantedStatus(line.status);
  const std::string expected = fmt::format("expected {}{}{}{}{}", suite.show(address),
                                           line.namesVersion ? fmt::format(" version {}", saga.version) : "",
                                           status ? fmt::format(" {}", nameOf(*status)) : "",
                                           line.state ? " in " + saga.states[*line.state].name : "", wanted.text());

  const Result<InstanceView> view = simulation.inspect(address);
  if (!view && view.problem().code != "not_found") throw Refused{view.problem()};
  if (!view || view->instance.status() == Status::Absent) {
    if (status == Status::Absent) return;
    throw Mismatch{expected + ", but there is no such instance", otherInstances(suite, simulation, saga.name)};
  }
  if (line.namesVersion && view->instance.version != saga.version) {
    throw Mismatch{
        fmt::format("{}, but it is on version {}, {}", expected, view->instance.version, situationOf(*view))};
  }
  if ((status && view->instance.status() != *status) ||
      (line.state && !isInState(*view, saga.states[*line.state].name, status.has_value()))) {
    throw Mismatch{fmt::format("{}, but it is {}", expected, situationOf(*view)), waitsOf(suite, *view)};
  }
  const std::vector<Value> data = dataAs(*suite.saga(line.instance.saga).program, *view, wanted);
  if (!wanted.fit(data)) throw Mismatch{expected + ", but its data differs", wanted.differences(data)};
}

}  // namespace skald::scenario
