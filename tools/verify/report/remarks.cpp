#include "tools/verify/report/remarks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "runtime/core/value_text.hpp"
#include "tools/scenario/targets.hpp"
#include "tools/scenario/text.hpp"

namespace skald::verify {
namespace {

void addRejections(const compiler::Compilation& compilation, const scenario::HostedSaga& saga,
                   const Sightings& sightings, std::vector<Warning>& warnings) {
  const Program& program = *saga.program;
  for (const MessageType& type : program.messages) {
    std::vector<std::string_view> states;
    for (const State& state : program.states) {
      const bool isRoot = program.states.idOf(state) == rootState;
      if (!sightings.rejections.contains(Sightings::Rejection{&program, type.wireName, isRoot ? "" : state.name}))
        continue;
      states.push_back(isRoot ? std::string_view{"no state"} : state.name);
    }
    if (states.empty()) continue;
    const bool early = states.front() == "no state";
    if (early) states.erase(states.begin());
    const auto source = std::ranges::find(saga.plan.shapes.messages, program.messages.idOf(type),
                                          [](const auto& pair) { return pair.second; });
    const auto route = std::ranges::find(saga.plan.saga->routes, source->first, &model::Route::message);
    const compiler::Span span = route != saga.plan.saga->routes.end() ? route->span : saga.plan.saga->span;
    warnings.push_back({"rejected",
                        fmt::format("{} can reject {}{}{}{}", program.saga, type.name, early ? " before it starts" : "",
                                    states.empty() ? ""
                                    : early        ? " and in "
                                                   : " in ",
                                    fmt::join(states, ", ")),
                        scenario::locationOf(compilation.sources, span)});
  }
}

void addUnreached(const compiler::Compilation& compilation, const scenario::HostedSaga& saga,
                  const Sightings& sightings, std::vector<Warning>& warnings) {
  scenario::ReachedParts reached;
  for (const auto& [program, part, state, index] : sightings.reached) {
    if (program == saga.program.get()) reached.add({program, part, state, index});
  }
  for (const scenario::Target& target : reached.targets(compilation, saga)) {
    if (target.reached || target.feature == scenario::Feature::Transition ||
        target.feature == scenario::Feature::Compensation)
      continue;
    warnings.push_back(
        {"unreached",
         fmt::format("`{}`{} was never reached", target.text, target.state.empty() ? "" : " in " + target.state),
         target.location});
  }
}

}  // namespace

std::vector<ValuesUsed> valuesUsedIn(const System& system) {
  std::vector<ValuesUsed> all;
  for (const Facts& facts : system.facts()) {
    const Program& program = *facts.program;
    for (const MessageType& type : program.messages) {
      const MessageFacts& message = facts.of(program.messages.idOf(type));
      if (!message.fromOutside) continue;
      const std::vector<Field>& fields = program.types[type.shape].fields;
      for (std::size_t position = 0; position < fields.size(); ++position) {
        const Domain& domain = message.domain->parts()[position];
        ValuesUsed used{.field = type.name + '.' + fields[position].name, .followsInstance = !domain.isFixed()};
        if (std::ranges::count(all, used.field, &ValuesUsed::field) > 0) continue;
        for (const Value& value : domain.values({}))
          used.values.push_back(sourceText(program, fields[position].type, value));
        all.push_back(std::move(used));
      }
    }
  }
  return all;
}

std::vector<Warning> warningsAbout(const compiler::Compilation& compilation, const scenario::HostedSaga& saga,
                                   const Sightings& sightings, bool complete) {
  std::vector<Warning> warnings;
  addRejections(compilation, saga, sightings, warnings);
  if (complete) addUnreached(compilation, saga, sightings, warnings);
  for (const auto& [program, site] : sightings.repeatedCalls) {
    if (program != saga.program.get()) continue;
    const compiler::Span span = saga.plan.saga->callSites[saga.plan.siteSources[site.index]].span;
    warnings.push_back(
        {"repeated",
         fmt::format("{} is called again although an earlier call may have taken effect, and it has no `undo`",
                     program->messages[program->sites[site].command].name),
         scenario::locationOf(compilation.sources, span)});
  }
  return warnings;
}

}  // namespace skald::verify
