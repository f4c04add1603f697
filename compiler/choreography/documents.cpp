#include "compiler/choreography/documents.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace skald::compiler {
namespace {

std::string emissionOf(const choreography::Declaration& declared, const choreography::Reaction& reaction) {
  if (reaction.outcomes.empty()) return "";
  return fmt::format("{} {}", declared.verbOf(reaction),
                     fmt::join(declared.namesOf(reaction.outcomes), reaction.allOutcomes ? " and " : " or "));
}

std::string triggersOf(const choreography::Declaration& declared, const choreography::Reaction& reaction) {
  return fmt::to_string(fmt::join(declared.namesOf(reaction.triggers), ", "));
}

std::string servicesThat(const choreography::Declaration& declared,
                         bool (choreography::Reaction::*does)(choreography::TypeIndex) const,
                         choreography::TypeIndex type) {
  std::vector<std::string> services;
  for (const choreography::Reaction& reaction : declared.reactions) {
    if ((reaction.*does)(type) && std::ranges::count(services, reaction.service) == 0)
      services.push_back(reaction.service);
  }
  return fmt::to_string(fmt::join(services, ", "));
}

}  // namespace

table::TransitionTable tabulate(const choreography::Declaration& declared) {
  table::Listing reactions{"Reactions", {"Service", "On", "Emits", "Within", "Participation"}, {}, 2};
  for (const choreography::Reaction& one : declared.reactions) {
    reactions.rows.push_back({one.service, triggersOf(declared, one), emissionOf(declared, one),
                              one.within ? formatDuration(*one.within) : "", one.optional ? "optional" : "required"});
  }
  table::Listing messages{"Messages", {"Message", "Role", "Emitted by", "Taken by"}};
  for (choreography::TypeIndex type = 0; type < declared.messages.size(); ++type) {
    std::vector<std::string_view> roles;
    if (declared.startsWith(type)) roles.emplace_back("start");
    if (declared.endsWith(type)) roles.emplace_back("end");
    messages.rows.push_back({declared.messages[type].name, fmt::to_string(fmt::join(roles, ", ")),
                             servicesThat(declared, &choreography::Reaction::emits, type),
                             servicesThat(declared, &choreography::Reaction::isTriggeredBy, type)});
  }
  return {.name = declared.name, .listings = {std::move(reactions), std::move(messages)}, .isChoreography = true};
}

graph::Diagram drawChoreography(const choreography::Declaration& declared, const std::string& idPrefix) {
  using graph::Look;
  graph::Diagram diagram{{{idPrefix + "all", Look::Group, "Choreography " + declared.name}}};
  const auto add = [&](std::size_t group, Look look, std::string title, std::vector<std::string> lines = {}) {
    const std::size_t box = diagram.boxes.size();
    diagram.boxes.push_back({fmt::format("{}{}", idPrefix, box), look, std::move(title), std::move(lines)});
    diagram.boxes[group].inside.push_back(box);
    return box;
  };
  const std::size_t start = add(0, Look::Start, "");
  std::map<std::string, std::size_t> groups;
  for (const std::string& service : declared.services()) groups[service] = add(0, Look::Group, service);

  std::vector<std::size_t> boxes;
  std::multimap<choreography::TypeIndex, std::size_t> takers;
  for (const choreography::Reaction& one : declared.reactions) {
    std::vector<std::string> lines;
    if (one.optional) lines.emplace_back("optional");
    if (one.outcomes.size() > 1) lines.emplace_back(one.allOutcomes ? "emits all" : "emits one");
    if (one.within) lines.push_back("within " + formatDuration(*one.within));
    boxes.push_back(add(groups[one.service], one.optional ? Look::AnyState : Look::State,
                        "on " + triggersOf(declared, one), std::move(lines)));
    for (const choreography::TypeIndex trigger : one.triggers) takers.emplace(trigger, boxes.back());
  }
  // What reacts to an end hangs from its box.
  std::map<choreography::TypeIndex, std::size_t> ends;
  const auto deliver = [&](std::size_t from, choreography::TypeIndex type, const std::vector<std::string>& label) {
    for (auto [taker, last] = takers.equal_range(type); taker != last; ++taker) {
      diagram.arrows.push_back({from, taker->second, graph::Stroke::Plain, label});
    }
  };
  for (const choreography::TypeIndex end : declared.ends) {
    deliver(ends[end] = add(0, Look::Success, declared.messages[end].name), end, {});
  }
  const auto emit = [&](std::size_t from, const std::vector<choreography::TypeIndex>& types) {
    for (const choreography::TypeIndex type : types) {
      ends.contains(type) ? diagram.arrows.push_back({from, ends[type]})
                          : deliver(from, type, {declared.messages[type].name});
    }
  };
  emit(start, declared.starts);
  for (std::size_t index = 0; index < boxes.size(); ++index) emit(boxes[index], declared.reactions[index].outcomes);
  return diagram;
}

}  // namespace skald::compiler
