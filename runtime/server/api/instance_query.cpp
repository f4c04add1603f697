#include "runtime/server/api/instance_query.hpp"
#include "runtime/core/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "runtime/core/value_text.hpp"
#include "runtime/server/api/bodies.hpp"

namespace skald::server {
namespace {

constexpr std::string_view dataPrefix = "data.";

[[noreturn]] void refuseQuery(std::string message) { throw Refused{{"invalid_query", std::move(message)}}; }

const Versions& sagaNamed(const Catalog& catalog, const std::string& name) {
  if (const Versions* saga = catalog.saga(name)) return *saga;
  std::vector<std::string_view> hosted;
  for (const auto& entry : catalog.sagas()) hosted.emplace_back(entry.first);
  throw Refused{{"unknown_saga", fmt::format("there is no saga `{}`; there are: {}", name, fmt::join(hosted, ", "))}};
}

/// The states, of any version, that are `wanted` or inside one that is.
std::vector<std::string> statesWithin(const Versions& saga, const auto& wanted) {
  std::set<std::string> names;
  for (const ProgramPointer& program : saga.programs) {
    for (const State& state : program->states) {
      StateId outer = program->states.idOf(state);
      while (outer != rootState && !wanted(program->states[outer])) outer = program->states[outer].parent;
      if (outer != rootState) names.insert(state.name);
    }
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> statesNamed(const Versions& saga, const std::string& name) {
  std::vector<std::string> states = statesWithin(saga, [&](const State& state) { return state.name == name; });
  if (states.empty()) {
    states = statesWithin(saga, [&](const State& state) { return foldName(state.name) == foldName(name); });
  }
  if (!states.empty()) return states;
  refuseQuery(fmt::format("{} has no `state` {}; it has: {}", saga.current().saga, name,
                          fmt::join(statesWithin(saga, [](const State&) { return true; }), ", ")));
}

Status statusNamed(const std::string& name) {
  const std::optional<Status> status = parseStatus(foldName(name));
  if (status && status != Status::Absent) return *status;
  refuseQuery("`status` must be running, compensating, stuck, paused, succeeded or failed");
}

std::optional<IndexKey> indexKeyOf(const Versions& saga, std::string_view parameter, const std::string& text) {
  if (parameter.starts_with(dataPrefix)) parameter.remove_prefix(dataPrefix.size());
  for (std::size_t left = saga.programs.size(); left > 0; --left) {
    const Program& program = *saga.programs[left - 1];
    for (const Slot& slot : program.slots) {
      if (slot.lookup == Lookup::None || foldName(slot.name) != foldName(parameter)) continue;
      const std::optional<Value> value = parseKey(program, slot.type, text);
      if (!value) refuseQuery(fmt::format("`{}` must be of type {}", slot.name, program.types[slot.type].name));
      return IndexKey{program.saga, slot.name, keyText(program, slot.type, *value)};
    }
  }
  return std::nullopt;
}

[[noreturn]] void refuseField(const Versions& saga, std::string_view field) {
  std::set<std::string_view> searchable;
  for (const ProgramPointer& program : saga.programs) {
    for (const Slot& slot : program->slots) {
      if (slot.lookup != Lookup::None) searchable.insert(slot.name);
    }
  }
  refuseQuery(fmt::format("`{}` is not an `indexed` or `unique` field of {}; {}", field, saga.current().saga,
                          searchable.empty() ? "it has none" : fmt::format("it has: {}", fmt::join(searchable, ", "))));
}

void narrowToKind(InstanceFilter& filter, const std::string& kind) {
  if (kind == "manual") {
    filter.flags |= flag::manual;
  } else if (kind == "breached") {
    filter.flags |= flag::breached;
  } else if (kind == "unanswered") {
    filter.flags |= flag::unanswered;
  } else if (kind == "unfinished") {
    filter.liveOnly = true;
  } else {
    refuseQuery("`only` must be manual, breached, unanswered or unfinished");
  }
}

void narrowToData(InstanceFilter& filter, const Versions* saga, const std::string& name, const std::string& value) {
  if (saga == nullptr) refuseQuery(fmt::format("`{}` is not a parameter here, or needs `saga`", name));
  if (name == "state") {
    filter.states = statesNamed(*saga, value);
    return;
  }
  if (filter.indexed) refuseQuery("a list can be filtered by one field of the data at a time");
  filter.indexed = indexKeyOf(*saga, name, value);
  if (filter.indexed) return;
  if (name.starts_with(dataPrefix)) refuseField(*saga, std::string_view{name}.substr(dataPrefix.size()));
  refuseQuery(
      fmt::format("`{}` is not state, status, version, key, trace, only, olderThan, order, limit, after, or an "
                  "`indexed` or `unique` field of {}",
                  name, filter.saga));
}

/// Each saga spells the key as its type has it, and one whose keys are of another type has no such instance.
std::vector<Address> addressesWithKey(const Engine& engine, const std::string& key) {
  std::vector<Address> addresses;
  for (const auto& entry : engine.catalog()->sagas()) {
    if (Result<Address> address = engine.resolve({entry.first, key})) addresses.push_back(std::move(*address));
  }
  return addresses;
}

TraceId traceNamed(const std::string& text) {
  if (const auto parent = TraceParent::parse(text)) return parent->trace;
  if (const auto trace = TraceId::parse(foldName(text))) return *trace;
  refuseQuery("`trace` must be a trace id of 32 hexadecimal digits, or a `traceparent`");
}

}  // namespace

PageSource<InstanceRow> InstanceQuery::source(Store& store) const {
  return [&store, wanted = filter](PageRequest request, Callback<Page<InstanceRow>> done) {
    store.instances(wanted, std::move(request), std::move(done));
  };
}

void narrow(InstanceFilter& filter, const Versions* saga, const std::string& name, const std::string& value) {
  if (name == "status") {
    filter.status = statusNamed(value);
  } else if (name == "version") {
    filter.versions = {versionNumbered(value)};
  } else if (name == "only") {
    narrowToKind(filter, foldName(value));
  } else if (name == "olderThan") {
    filter.restingSince = systemTime() - durationOf(name, value, "invalid_query");
  } else {
    narrowToData(filter, saga, name, value);
  }
}

InstanceQuery instanceQueryOf(const Routed& routed) {
  const bool isInPath = !routed.arguments.empty();
  const std::string sagaName = isInPath ? routed.arguments.front() : routed.target.parameter("saga");
  const Versions* saga =
      sagaName.empty() && !isInPath ? nullptr : &sagaNamed(*routed.host.engine().catalog(), sagaName);
  InstanceFilter filter{.saga = saga != nullptr ? saga->current().saga : std::string{}};
  std::vector<std::string_view> parameters;
  for (const auto& [name, value] : routed.target.query) {
    parameters.emplace_back(name);
    if (name == "key") {
      filter.addresses = addressesWithKey(routed.host.engine(), value);
    } else if (name == "trace") {
      filter.trace = traceNamed(value);
    } else if (name != "limit" && name != "after" && name != "order" && (name != "saga" || isInPath)) {
      narrow(filter, saga, name, value);
    }
  }
  return {std::move(filter), routed.orderedPage(std::move(parameters))};
}

}  // namespace skald::server
