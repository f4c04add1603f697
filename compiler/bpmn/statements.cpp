#include <fmt/format.h>

#include "compiler/bpmn/saga_translator.hpp"
#include "compiler/bpmn/wording.hpp"

namespace skald::compiler::bpmn {
namespace {

const model::Outgoing* outgoingOf(const model::Statement& statement) {
  if (const auto* publish = std::get_if<model::Publish>(&statement.node)) return publish;
  if (const auto* send = std::get_if<model::Send>(&statement.node)) return send;
  return std::get_if<model::Reply>(&statement.node);
}

}  // namespace

std::vector<const model::Block*> SagaTranslator::blocksOf(const model::Statement& statement) const {
  if (const auto* branch = std::get_if<model::If>(&statement.node)) return {&branch->then, &branch->otherwise};
  if (const auto* loop = std::get_if<model::For>(&statement.node)) return {&loop->body};
  if (const auto* run = std::get_if<model::RunAction>(&statement.node)) return {&shape_.saga.actions[run->action].body};
  return {};
}

/// Whether it sends something or commits.
bool SagaTranslator::acts(const model::Statement& statement) const {
  return outgoingOf(statement) != nullptr || std::holds_alternative<model::Call>(statement.node) ||
         std::holds_alternative<model::Commit>(statement.node) ||
         std::ranges::any_of(blocksOf(statement), [&](const model::Block* block) { return acts(*block); });
}

bool SagaTranslator::acts(const model::Block& block) const {
  const auto [place, isNew] = acting_.try_emplace(&block);
  if (isNew) place->second = std::ranges::any_of(block, [&](const model::Statement& one) { return acts(one); });
  return place->second;
}

/// Whether it may move or reject.
bool SagaTranslator::ends(const model::Statement& statement) const {
  const auto mayEnd = [&](const model::Block* block) { return !shape_.outlineOf(*block).endings.empty(); };
  return flow::targetOf(statement) || std::holds_alternative<model::Reject>(statement.node) ||
         std::ranges::any_of(blocksOf(statement), mayEnd);
}

bool SagaTranslator::onlyCalls(const model::Statement& statement) const {
  const auto calls = [&](const model::Block* block) { return !shape_.outlineOf(*block).calls.empty(); };
  return std::holds_alternative<model::Call>(statement.node) ||
         (!ends(statement) && std::ranges::any_of(blocksOf(statement), calls));
}

std::string SagaTranslator::loopOf(const model::For& loop) const {
  return "for each in " + phrases_.expression(loop.collection);
}

Tails SagaTranslator::addBlock(const model::Block& block, const Site& site, Tails tails) {
  std::vector<const model::Statement*> drawn;
  for (const model::Statement& statement : block) {
    if (acts(statement) || ends(statement)) drawn.push_back(&statement);
  }
  for (auto next = drawn.begin(); next != drawn.end() && !tails.empty();) {
    const auto end = std::find_if_not(next, drawn.end(), [&](const model::Statement* one) { return onlyCalls(*one); });
    tails = end - next > 1 ? addParallel({next, end}, site, tails) : addStatement(**next, site, tails);
    next = std::max(next + 1, end);
  }
  return tails;
}

Tails SagaTranslator::addParallel(std::span<const model::Statement* const> calls, const Site& site,
                                  const Tails& tails) {
  const ElementId fork = add({Kind::ParallelGateway}, *site.scope, tails);
  Tails joined;
  for (const model::Statement* call : calls) {
    const Tails ends = addStatement(*call, site, {{fork}});
    // The join waits for every flow, so alternatives must meet before it.
    joined.push_back(ends.size() == 1 ? ends.front() : Tail{add({Kind::ExclusiveGateway}, *site.scope, ends)});
  }
  return {{add({Kind::ParallelGateway}, *site.scope, joined)}};
}

Tails SagaTranslator::addStatement(const model::Statement& statement, const Site& site, const Tails& tails) {
  const auto& node = statement.node;
  if (const model::Outgoing* outgoing = outgoingOf(statement)) return addOutgoing(outgoing->message, site, tails);
  if (const auto* call = std::get_if<model::Call>(&node)) {
    return call->site == site.hidden ? tails : Tails{{addCall(call->site, "", site, tails)}};
  }
  if (const auto* branch = std::get_if<model::If>(&node)) {
    return addBranches(phrases_.expression(branch->condition), branch->then, branch->otherwise, site, tails);
  }
  if (const auto* loop = std::get_if<model::For>(&node)) {
    Site inside = site;
    inside.loop = table::joinParts({site.loop, loopOf(*loop)}, ", ");
    static const model::Block nothing;
    if (!ends(statement)) return addBlock(loop->body, inside, tails);
    return addBranches("any in " + phrases_.expression(loop->collection), loop->body, nothing, inside, tails);
  }
  if (std::holds_alternative<model::RunAction>(node)) return addBlock(*blocksOf(statement).front(), site, tails);
  if (std::holds_alternative<model::Commit>(node)) {
    return {{add({Kind::ThrowEvent, "commit", {}, "What was done so far will not be undone."}, *site.scope, tails)}};
  }
  if (const auto* reject = std::get_if<model::Reject>(&node)) {
    const Element event{site.rejected != nullptr ? Kind::ThrowEvent : Kind::EndEvent,
                        "reject " + phrases_.expression(reject->reason)};
    const ElementId id = add(event, *site.scope, tails);
    if (site.rejected != nullptr) site.rejected->push_back({id});
    return {};
  }
  addMove({*flow::targetOf(statement), std::holds_alternative<model::Goto>(node) ? nullptr : &statement}, site, tails);
  return {};
}

Tails SagaTranslator::addBranches(const std::string& condition, const model::Block& then, const model::Block& otherwise,
                                  const Site& site, const Tails& tails) {
  const ElementId gateway = add({Kind::ExclusiveGateway, condition + "?"}, *site.scope, tails);
  const bool endsEarly = !shape_.outlineOf(then).mayFinish && otherwise.empty();
  Tails ends = addBlock(then, site, {{.from = gateway, .name = "yes", .condition = condition, .isAside = endsEarly}});
  const Tails others = addBlock(otherwise, site, {{gateway, "no", "", true}});
  ends.insert(ends.end(), others.begin(), others.end());
  return ends;
}

Tails SagaTranslator::addOutgoing(model::MessageId message, const Site& site, const Tails& tails) {
  const std::string& name = shape_.nameOf(message);
  const bool isTask = shape_.model.messages[message].service || !site.loop.empty();
  Element element = isTask ? taskFor(Kind::SendTask, message, site.loop) : Element{Kind::ThrowEvent, spaced(name)};
  element.signals = {{Signal::Type::Message, name}};
  element.isFanOut = !site.loop.empty();
  return {{add(std::move(element), *site.scope, tails)}};
}

Element SagaTranslator::taskFor(Kind kind, model::MessageId message, const std::string& note) const {
  const model::Message& declared = shape_.model.messages[message];
  const std::string service =
      declared.service ? fmt::format("({})", shape_.model.services[*declared.service].name) : "";
  return {kind, table::joinParts({spaced(declared.name), service, shortened(note)}, "\n"), {}, declared.doc};
}

ElementId SagaTranslator::addCall(model::CallSiteId call, const std::string& title, const Site& site,
                                  const Tails& tails) {
  const model::CallSite& declared = shape_.saga.callSites[call];
  const std::string limit = declared.limit ? phrases_.expression(*declared.limit) + " at a time" : "";
  Element task = taskFor(Kind::ServiceTask, declared.command.message, table::joinParts({site.loop, limit}, ", "));
  if (!title.empty()) task.name = title + ":\n" + task.name;
  task.look = graph::Look::State;
  task.isFanOut = !site.loop.empty();
  const ElementId id = add(std::move(task), *site.scope, tails);
  if (!declared.undo) return id;
  Element handler = taskFor(Kind::ServiceTask, declared.undo->message, "");
  handler.look = graph::Look::Undo;
  handler.isUndo = true;
  const ElementId undo = add(std::move(handler), *site.scope);
  add({.kind = Kind::BoundaryEvent,
       .signals = {{Signal::Type::Compensate}},
       .look = graph::Look::Undo,
       .host = id,
       .undo = undo},
      *site.scope);
  return id;
}

}  // namespace skald::compiler::bpmn
