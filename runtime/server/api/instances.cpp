#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "runtime/core/value_text.hpp"
#include "runtime/server/api/answers.hpp"
#include "runtime/server/api/bodies.hpp"
#include "runtime/server/api/paging.hpp"
#include "runtime/server/api/routes.hpp"
#include "runtime/server/api/shapes.hpp"

namespace skald::server {
namespace {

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
  if (parameter.starts_with("data.")) parameter.remove_prefix(5);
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

Response instancePage(const Page<InstanceRow>& page) { return pageResponse(page, writeInstanceRow); }

/// Goes through the sagas in turn. A cursor is a saga's name, a dot, and the store's cursor within that saga.
void manualWorkPage(Store& store, const std::vector<InstanceFilter>& filters, PageRequest request,
                    const Callback<Page<InstanceRow>>& done) {
  const std::size_t dot = request.after.find('.');
  const auto filter = request.after.empty()
                          ? filters.begin()
                          : std::ranges::find(filters, request.after.substr(0, dot), &InstanceFilter::saga);
  if (filter == filters.end()) {
    if (request.after.empty()) return done(Page<InstanceRow>{});
    return done(Problem{"invalid_cursor", "`after` is not a cursor that this list gave"});
  }
  request.after.erase(0, dot + 1);
  const std::string following = filter + 1 == filters.end() ? "" : (filter + 1)->saga + ".";
  store.instances(*filter, std::move(request), [done, saga = filter->saga, following](Result<Page<InstanceRow>> page) {
    if (page) {
      std::erase_if(page->items, [](const InstanceRow& row) {
        return row.status == Status::Compensating || isFinished(row.status);
      });
      page->next = page->next.empty() ? following : saga + "." + page->next;
    }
    done(std::move(page));
  });
}

Address addressIn(const Routed& routed) { return {routed.arguments.at(0), routed.arguments.at(1)}; }

std::uint64_t revisionInTag(std::string_view tag) {
  if (tag.size() > 2 && tag.front() == '"' && tag.back() == '"') tag = tag.substr(1, tag.size() - 2);
  std::uint64_t revision = 0;
  const auto [end, error] = std::from_chars(tag.begin(), tag.end(), revision);
  if (error == std::errc{} && end == tag.end()) return revision;
  throw Refused{{"invalid_request", "`If-Match` must be the instance's ETag"}};
}

}  // namespace

void listInstances(const Routed& routed) {
  const Versions& saga = sagaNamed(*routed.host.engine().catalog(), routed.arguments.at(0));
  InstanceFilter filter{.saga = saga.current().saga};
  std::vector<std::string_view> parameters{"state", "status"};
  for (const auto& [name, value] : routed.target.query) {
    if (name == "state") {
      filter.states = statesNamed(saga, value);
    } else if (name == "status") {
      filter.status = statusNamed(value);
    } else if (name != "limit" && name != "after") {
      if (filter.indexed) refuseQuery("a list can be filtered by one field of the data at a time");
      filter.indexed = indexKeyOf(saga, name, value);
      if (!filter.indexed) {
        refuseQuery(fmt::format("`{}` is not state, status, limit, after, or an `indexed` or `unique` field of {}",
                                name, filter.saga));
      }
      parameters.emplace_back(name);
    }
  }
  const auto source = [&store = routed.host.store(), filter](PageRequest page, Callback<Page<InstanceRow>> done) {
    store.instances(filter, std::move(page), std::move(done));
  };
  firstPageWithItems<InstanceRow>(source, routed.page(parameters),
                                  answering<Page<InstanceRow>>(routed.exchange, instancePage));
}

void listManualWork(const Routed& routed) {
  const Catalog& catalog = *routed.host.engine().catalog();
  const std::string only = routed.target.parameter("saga");
  const Versions* chosen = only.empty() ? nullptr : &sagaNamed(catalog, only);
  std::vector<InstanceFilter> filters;
  for (const auto& [name, saga] : catalog.sagas()) {
    auto states = statesWithin(saga, [](const State& state) { return state.kind == StateKind::Manual; });
    if (!states.empty() && (chosen == nullptr || chosen == &saga)) filters.push_back({name, std::move(states)});
  }
  const auto source = [&store = routed.host.store(), filters](PageRequest page,
                                                              const Callback<Page<InstanceRow>>& done) {
    manualWorkPage(store, filters, std::move(page), done);
  };
  firstPageWithItems<InstanceRow>(source, routed.page({"saga"}),
                                  answering<Page<InstanceRow>>(routed.exchange, instancePage));
}

void getInstance(const Routed& routed) {
  routed.host.engine().inspect(addressIn(routed),
                               answering<InstanceView>(routed.exchange, [](const InstanceView& view) {
                                 Response response = jsonResponse([&](JsonWriter& json) { writeInstance(json, view); });
                                 response.headers = fmt::format("ETag: \"{}\"\r\n", view.instance.revision);
                                 return response;
                               }));
}

void getHistory(const Routed& routed) {
  const auto render = [](const Page<AuditRecord>& page) { return pageResponse(page, writeAuditRecord); };
  routed.host.store().history(routed.host.engine().resolve(addressIn(routed)).value(), routed.page(),
                              answering<Page<AuditRecord>>(routed.exchange, render));
}

void postRepair(const Routed& routed) {
  Repair repair = readRepair(routed.request.body);
  repair.actor = routed.caller.actor;
  const bool isConditional = !routed.request.ifMatch.empty() && routed.request.ifMatch != "*";
  if (isConditional) repair.revision = revisionInTag(routed.request.ifMatch);
  routed.host.engine().repair(
      addressIn(routed), std::move(repair),
      [&exchange = routed.exchange, isConditional](const Result<Receipt>& receipt) {
        if (receipt) return exchange.respond(receiptResponse(*receipt));
        const Problem& problem = receipt.problem();
        exchange.respond(
            problemResponse(problem, isConditional && problem.code == "stale_revision" ? 412 : statusOf(problem)));
      });
}

}  // namespace skald::server
