#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "compiler/bpmn/translate.hpp"
#include "compiler/bpmn/wording.hpp"

namespace skald::compiler::bpmn {
namespace {

/// A lane for each service, a task for each of its reactions, and an event for each message that they send.
class ChoreographyTranslator {
 public:
  ChoreographyTranslator(const model::Model& model, const model::Choreography& choreography)
      : model_{model}, choreography_{choreography} {}

  Process translate() {
    process_.name = choreography_.name;
    process_.documentation = choreography_.doc;
    for (const auto& end : choreography_.ends) ends_.insert(end.id);
    std::vector<ElementId> tasks;
    tasks.reserve(choreography_.reactions.size());
    for (const model::Reaction& reaction : choreography_.reactions) tasks.push_back(addTask(reaction));
    for (const auto& start : choreography_.starts) {
      const auto& readers = readers_[start.id];
      const std::size_t lane = readers.empty() ? 0 : process_.elements[readers.front()].lane;
      deliver(start.id, process_.add(eventFor(Kind::StartEvent, start.id, lane)));
    }
    for (std::size_t index = 0; index < tasks.size(); ++index)
      addOutcomes(choreography_.reactions[index], tasks[index]);
    return std::move(process_);
  }

 private:
  ElementId addTask(const model::Reaction& reaction) {
    const auto [lane, isNew] = lanes_.try_emplace(reaction.participant, process_.lanes.size());
    if (isNew) process_.lanes.push_back({reaction.participant});
    std::vector<std::string> names;
    names.reserve(reaction.triggers.size());
    for (const auto& trigger : reaction.triggers) names.push_back(spaced(model_.messages[trigger.id].name));
    const ElementId task =
        process_.add({.kind = Kind::ServiceTask,
                      .name = fmt::format("on {}{}", fmt::join(names, ", "), reaction.optional ? "\n(optional)" : ""),
                      .look = graph::Look::State,
                      .lane = lane->second});
    for (const auto& trigger : reaction.triggers) readers_[trigger.id].push_back(task);
    return task;
  }

  [[nodiscard]] Element eventFor(Kind kind, model::MessageId id, std::size_t lane) const {
    const model::Message& message = model_.messages[id];
    Element event{kind, spaced(message.name), {{Signal::Type::Message, message.name}}, message.doc};
    if (ends_.contains(id)) event.look = graph::Look::Success;
    event.lane = lane;
    return event;
  }

  void addOutcomes(const model::Reaction& reaction, ElementId task) {
    const std::size_t lane = process_.elements[task].lane;
    Tails tails{{task}};
    if (reaction.outcomes.empty()) process_.add({.kind = Kind::EndEvent, .lane = lane}, tails);
    if (reaction.outcomes.size() > 1) {
      tails = {{process_.add(
          {.kind = reaction.allOutcomes ? Kind::ParallelGateway : Kind::ExclusiveGateway, .lane = lane}, tails)}};
    }
    for (const auto& outcome : reaction.outcomes) {
      const Kind kind = readers_[outcome.id].empty() ? Kind::EndEvent : Kind::ThrowEvent;
      deliver(outcome.id, process_.add(eventFor(kind, outcome.id, lane), tails));
    }
    if (!reaction.within) return;
    const ElementId timer = process_.add({.kind = Kind::BoundaryEvent,
                                          .name = "after " + formatDuration(*reaction.within),
                                          .signals = {{Signal::Type::After, isoDuration(*reaction.within)}},
                                          .host = task,
                                          .lane = lane,
                                          .interrupts = false});
    process_.add({.kind = Kind::EndEvent, .name = "overdue", .lane = lane}, {{timer}});
  }

  void deliver(model::MessageId message, ElementId from) {
    const std::vector<ElementId>& readers = readers_[message];
    if (readers.size() > 1)
      from = process_.add({.kind = Kind::ParallelGateway, .lane = process_.elements[from].lane}, {{from}});
    for (const ElementId reader : readers) process_.connect({{from}}, reader);
  }

  const model::Model& model_;
  const model::Choreography& choreography_;
  Process process_;
  std::map<std::string, std::size_t> lanes_;
  std::map<model::MessageId, std::vector<ElementId>> readers_;
  std::set<model::MessageId> ends_;
};

}  // namespace

Process translateChoreography(const model::Model& model, const model::Choreography& choreography) {
  return ChoreographyTranslator{model, choreography}.translate();
}

}  // namespace skald::compiler::bpmn
