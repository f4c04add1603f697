#include <fmt/format.h>

#include "compiler/bpmn/saga_translator.hpp"
#include "compiler/bpmn/translate.hpp"
#include "compiler/bpmn/wording.hpp"
#include "compiler/model/evaluate.hpp"

namespace skald::compiler::bpmn {
namespace {

bool awaitsCalls(const model::Item& item) { return flow::is<model::OnDone>(item) || flow::is<model::OnSettled>(item); }
bool awaitsMessages(const model::Item& item) {
  return flow::is<model::OnMessage>(item) || flow::is<model::OnAll>(item);
}

}  // namespace

Process translateSaga(const model::Model& model, const Sources& sources, const model::Saga& saga) {
  return SagaTranslator{model, sources, saga}.translate();
}

Process SagaTranslator::translate() {
  process_.name = fmt::format("{} version {}", shape_.saga.name, shape_.saga.version);
  process_.documentation = table::joinParts({shape_.saga.doc, describe(model::rootState)}, "\n");
  const auto hasEvent = [&](const model::Item& item) { return isDrawn(item.body); };
  // The saga's own handlers need a boundary to sit on.
  if (std::ranges::any_of(shape_[model::rootState].items, hasEvent) ||
      std::ranges::count(shape_.saga.deadlines, model::rootState, &model::Deadline::owner) > 0) {
    addState(model::rootState);
  }
  for (const model::Start& start : shape_.saga.starts) addStart(start);
  for (const StateId state : shape_.states()) {
    if (state != model::rootState) addState(state);
  }
  connectEntries();
  return std::move(process_);
}

void SagaTranslator::addStart(const model::Start& start) {
  const std::string& message = shape_.nameOf(start.trigger.message);
  const std::string guard = start.guard ? fmt::format(" [{}]", phrases_.expression(*start.guard)) : "";
  const ElementId event =
      add({Kind::StartEvent, spaced(message) + guard, {{Signal::Type::Message, message}}, start.doc}, top_);
  addBlock(start.body, {&top_}, {{event}});
}

void SagaTranslator::addState(StateId state) {
  const model::State& declared = shape_[state];
  const auto outer = declared.parent && !declared.isFinal() ? scopes_.find(*declared.parent) : scopes_.end();
  const Site site{outer != scopes_.end() ? &outer->second : &top_, state};
  entrances_.emplace(state, ElementId{static_cast<std::uint32_t>(process_.elements.size())});
  if (declared.isFinal()) {
    addFinal(state, site);
  } else if (declared.isLeaf()) {
    addLeaf(state, site);
  } else {
    addGroup(state, site);
  }
}

void SagaTranslator::addFinal(StateId state, const Site& site) {
  const model::State& declared = shape_[state];
  const bool succeeds = declared.kind == model::StateKind::Success;
  Tails tails = addBlock(declared.entry, site, {Tail{}});
  const auto leaves = [&](const model::Item& item) { return !flow::targetsOf(shape_.outlineOf(item.body)).empty(); };
  if (std::ranges::any_of(declared.items, leaves)) {
    const ElementId wait = addWait(state, nullptr, site, tails);
    addItems(wait, nullptr, site);
    tails = {{wait, "nothing more arrives"}};
  }
  Element end{Kind::EndEvent,
              spaced(declared.name),
              {},
              describe(state),
              succeeds ? graph::Look::Success : graph::Look::Failure};
  if (!succeeds) end.signals = {{Signal::Type::Error, declared.name}};
  add(std::move(end), *site.scope, tails);
}

/// The first item that fits and always leaves. It becomes the activity's own outgoing flow.
const model::Item* SagaTranslator::findEnding(StateId state, const auto& fits) const {
  for (const model::Item& item : shape_[state].items) {
    if (!item.guard && fits(item) && shape_.alwaysLeaves({state, &item})) return &item;
  }
  return nullptr;
}

/// The site of a state's only call, if entering always makes it.
std::optional<SagaTranslator::Site> SagaTranslator::soleCallOf(StateId state, Site site) const {
  const flow::Outline& outline = shape_.outlineOf(shape_[state].entry);
  if (outline.calls.size() != 1 || !outline.mayFinish) return std::nullopt;
  site.hidden = *outline.calls.begin();
  const auto isCall = [](const model::Statement& one) { return std::holds_alternative<model::Call>(one.node); };
  for (const model::Statement& statement : shape_[state].entry) {
    const auto* loop = std::get_if<model::For>(&statement.node);
    site.loop = loop != nullptr ? loopOf(*loop) : "";
    if (loop != nullptr ? std::ranges::any_of(loop->body, isCall) : isCall(statement)) return site;
  }
  return std::nullopt;
}

void SagaTranslator::addLeaf(StateId state, const Site& site) {
  const model::State& declared = shape_[state];
  const flow::Outline& entry = shape_.outlineOf(declared.entry);
  if (!entry.mayFinish) {
    const ElementId task = add({Kind::Task, spaced(declared.name), {}, describe(state)}, *site.scope);
    addBlock(declared.entry, site, {{task}});
    return;
  }
  if (entry.calls.empty()) {
    const model::Item* ending = findEnding(state, awaitsMessages);
    return addItems(addWait(state, ending, site, addBlock(declared.entry, site, {Tail{}})), ending, site);
  }
  const std::optional<Site> sole = soleCallOf(state, site);
  const auto succeeds = [&](const model::Trigger& one) {
    return flow::isSuccess(shape_.model, shape_.commandOf(*sole->hidden), one.message);
  };
  const model::Item* ending = findEnding(state, [&](const model::Item& item) {
    return awaitsCalls(item) || (sole && sole->loop.empty() && awaitsMessages(item) &&
                                 std::ranges::all_of(model::triggersOf(item), succeeds));
  });
  if (sole && ending != nullptr) {
    const Tails tails = addBlock(declared.entry, {site.scope, state, sole->hidden}, {Tail{}});
    const ElementId task = addCall(*sole->hidden, spaced(declared.name), *sole, tails);
    process_.elements[task].documentation = describe(state);
    return addItems(task, ending, site);
  }
  Scope& inside = addSubProcess(state, site);
  Tails tails = addBlock(declared.entry, {&inside}, inside.start);
  if (ending == nullptr) {
    ending = findEnding(state, awaitsMessages);
    tails = {{addWait(state, ending, {&inside}, tails)}};
  }
  if (ending != nullptr) add({Kind::EndEvent}, inside, tails);
  addItems(*inside.element, ending, site);
}

ElementId SagaTranslator::addWait(StateId state, const model::Item* ending, const Site& site, const Tails& tails) {
  const bool isManual = shape_.isManual(state);
  Element task{isManual ? Kind::UserTask : Kind::ReceiveTask, site.owner ? spaced(shape_[state].name) : "wait"};
  task.documentation = describe(state);
  task.look = isManual ? graph::Look::Manual : graph::Look::State;
  if (!isManual && ending != nullptr && model::triggersOf(*ending).size() == 1) {
    task.signals = signalsOf(*ending, state, false);
  }
  return add(std::move(task), *site.scope, tails);
}

SagaTranslator::Scope& SagaTranslator::addSubProcess(StateId state, const Site& site) {
  const std::string name = spaced(state == model::rootState ? shape_.saga.name : shape_[state].name);
  Scope& scope = scopes_[state];
  scope = {add({Kind::SubProcess, name, {}, describe(state)}, *site.scope), state, site.scope};
  scope.start = {{add({Kind::StartEvent}, scope)}};
  return scope;
}

void SagaTranslator::addGroup(StateId state, const Site& site) {
  const model::Block& entry = shape_[state].entry;
  const flow::Outline& outline = shape_.outlineOf(entry);
  Scope& inside = addSubProcess(state, site);
  inside.isForked = !outline.calls.empty() && outline.mayFinish;
  if (inside.isForked) inside.start = {{add({Kind::ParallelGateway}, inside, inside.start)}};
  const Tails tails = addBlock(entry, {&inside}, inside.start);
  if (inside.isForked) {
    add({Kind::EndEvent}, inside, tails);
  } else {
    inside.start = tails;
  }
  addItems(*inside.element, nullptr, site);
}

void SagaTranslator::addItems(ElementId activity, const model::Item* ending, const Site& site) {
  const StateId state = *site.owner;
  if (ending != nullptr) {
    Tails rejected;
    addBlock(ending->body, {.scope = site.scope, .owner = state, .rejected = &rejected},
             {{activity, labelOf(*ending)}});
    process_.connect(rejected, activity);
  }
  const auto eventFor = [&](const model::Block& body, std::string name, const std::string& doc) {
    return Element{.kind = Kind::BoundaryEvent,
                   .name = std::move(name),
                   .documentation = doc,
                   .host = activity,
                   .interrupts = !flow::targetsOf(shape_.outlineOf(body)).empty()};
  };
  for (const model::Item& item : shape_[state].items) {
    if (&item == ending || !isDrawn(item.body)) continue;
    Element event = eventFor(item.body, labelOf(item), item.doc);
    event.signals = signalsOf(item, state, event.interrupts);
    event.needsAllSignals = flow::is<model::OnAll>(item);
    addHandler(std::move(event), item.body, site);
  }
  for (const model::Deadline& deadline : shape_.saga.deadlines) {
    if (deadline.owner != state) continue;
    std::vector<std::string> until;
    until.reserve(deadline.until.size());
    for (const auto& use : deadline.until) until.push_back(spaced(shape_[use.id].name));
    const std::string name = fmt::format("deadline {} {}{}{}", spaced(deadline.name), phrases_.due(deadline),
                                         until.empty() ? "" : " until ", fmt::join(until, ", "));
    Element event = eventFor(deadline.body, name, deadline.doc);
    event.signals = {timerOf(deadline.absolute ? Signal::Type::At : Signal::Type::After, deadline.time)};
    addHandler(std::move(event), deadline.body, site);
  }
}

void SagaTranslator::addHandler(Element event, const model::Block& body, Site site) {
  const ElementId activity = *event.host;
  const bool interrupts = event.interrupts;
  Tails stays;
  site.rejected = &stays;
  const Tails tails = addBlock(body, site, {{add(std::move(event), *site.scope)}});
  stays.insert(stays.end(), tails.begin(), tails.end());
  // An event either always interrupts or never does, so a handler that only sometimes leaves has to lead back.
  if (interrupts) return process_.connect(stays, activity);
  add({Kind::EndEvent}, *site.scope, stays);
}

bool SagaTranslator::isDrawn(const model::Block& body) const {
  return acts(body) || !flow::targetsOf(shape_.outlineOf(body)).empty();
}

std::vector<Signal> SagaTranslator::signalsOf(const model::Item& item, StateId owner, bool interrupts) const {
  using enum Signal::Type;
  if (const auto* timer = std::get_if<model::Timer>(&item.node)) {
    constexpr std::array types{After, At, Every};
    return {timerOf(types.at(static_cast<std::size_t>(timer->kind)), timer->time)};
  }
  if (const auto* when = std::get_if<model::When>(&item.node))
    return {{Condition, phrases_.expression(when->condition)}};
  if (awaitsCalls(item)) return {{Condition, phrases_.trigger(item)}};
  // Only an event that interrupts may catch an error.
  if (flow::is<model::OnFault>(item)) return {{interrupts ? Error : Message, "Fault"}};
  std::vector<Signal> signals;
  for (const model::Trigger& trigger : model::triggersOf(item)) {
    const auto refuses = [&](model::MessageId command) {
      return !flow::isSuccess(shape_.model, command, trigger.message);
    };
    const bool isRefusal = !shape_.comesUnasked(owner, trigger.message) &&
                           std::ranges::any_of(shape_.answeredBy(trigger.message), refuses);
    signals.push_back({interrupts && isRefusal ? Error : Message, shape_.nameOf(trigger.message)});
  }
  return signals;
}

Signal SagaTranslator::timerOf(Signal::Type type, model::ExprId time) const {
  const Result<Value> value = model::evaluate(shape_.model, time);
  if (!value) return {type, phrases_.expression(time)};
  if (type == Signal::Type::At) return {type, formatInstant(value->asTimestamp())};
  return {type, (type == Signal::Type::Every ? "R/" : "") + isoDuration(value->asDuration())};
}

std::string SagaTranslator::labelOf(const model::Item& item) const {
  const bool quotesSource = flow::is<model::Timer>(item) || flow::is<model::When>(item);
  const std::string trigger = quotesSource ? phrases_.trigger(item) : spaced(phrases_.trigger(item));
  return item.guard ? fmt::format("{} [{}]", trigger, phrases_.expression(*item.guard)) : trigger;
}

/// All that a state does, including what has no shape.
std::string SagaTranslator::describe(StateId state) const {
  const model::State& declared = shape_[state];
  std::vector<std::string> lines{state == model::rootState ? "" : declared.doc};
  for (const model::Item& item : declared.items) {
    constexpr std::array verbs{"defer", "ignore", "reject"};
    const auto* dispose = std::get_if<model::Dispose>(&item.node);
    lines.push_back(fmt::format("{}{}: {}", phrases_.trigger(item),
                                item.guard ? " if " + phrases_.expression(*item.guard) : "",
                                dispose != nullptr ? verbs.at(static_cast<std::size_t>(dispose->disposal))
                                                   : phrases_.outcome(item.body, "stay")));
  }
  if (declared.waitForever) lines.push_back("wait forever: " + *declared.waitForever);
  return table::joinParts(lines, "\n");
}

}  // namespace skald::compiler::bpmn
