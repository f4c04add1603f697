#include "runtime/core/step/ancestry.hpp"

#include "runtime/core/step/delivery.hpp"

namespace skald::stepping {
namespace {

Ancestor rootOfNextRun(const Instance& instance) {
  return {std::make_shared<const Origin>(Origin{traceOfRun(instance.serial, instance.seed, instance.run + 1)})};
}

/// An answer stays in the trace of its call, whatever the worker's own may be.
Ancestor descendFrom(Ancestor usual, const Message& message, bool isAnswer) {
  const Origin& known = *usual.origin;
  auto parent = TraceParent::parse(message.traceparent);
  const bool changesTrace = parent && parent->trace != known.trace && !isAnswer;
  if (parent && (changesTrace || parent->trace == known.trace)) usual.span = parent->span;
  if (!changesTrace && message.headers.empty()) return usual;
  Origin origin = changesTrace
                      ? Origin{parent->trace, parent->sampled, std::string{usableTraceState(message.tracestate)}}
                      : Origin{known.trace, known.sampled, known.tracestate};
  origin.headers = mergeHeaders(message.headers, known.headers);
  return {std::make_shared<const Origin>(std::move(origin)), usual.span};
}

}  // namespace

void beginCause(Turn& turn, MessagePointer cause, Number call) {
  const Instance& instance = turn.instance;
  const CallRecord* answered = call == 0 ? nullptr : instance.calls.find(call);
  if (answered != nullptr) {
    const bool namesAttempt = cause && cause->attempt != 0 && cause->attempt <= answered->attempt;
    turn.parent = {instance.originAt(answered->lineage),
                   instance.spanOfMessage(call, namesAttempt ? cause->attempt : answered->attempt)};
  } else {
    turn.parent = instance.run == 0 ? rootOfNextRun(instance) : instance.ancestorAt(instance.lineage);
  }
  if (cause && (!cause->traceparent.empty() || !cause->headers.empty())) {
    turn.parent = descendFrom(std::move(turn.parent), *cause, answered != nullptr);
  }
  turn.cause = std::move(cause);
}

void beginLineageOfRun(Turn& turn) {
  Instance& instance = turn.instance;
  if (instance.run != 0) {
    for (Number from = 0; const auto* entry = instance.calls.firstFrom(from);) {
      from = entry->key + 1;
      if (!entry->value.lineage.origin) editCall(turn, from - 1)->lineage.origin = instance.lineage.origin;
    }
    turn.parent = descendFrom(rootOfNextRun(instance), *turn.cause, false);
  }
  instance.lineage = {turn.parent.origin, instance.revision + 1};
}

Lineage lineageOfStep(const Turn& turn) {
  const OriginPointer& origin = turn.parent.origin;
  return {origin == turn.instance.lineage.origin ? nullptr : origin, turn.instance.revision + 1};
}

Lineage lineageOfUndo(const Turn& turn, const CallRecord& undone) {
  Lineage lineage = lineageOfStep(turn);
  const OriginPointer& theirs = undone.lineage.origin;
  if (!theirs || theirs == lineage.origin || theirs->headers.empty()) return lineage;
  Origin origin = *turn.instance.originAt(lineage);
  origin.headers = mergeHeaders(theirs->headers, origin.headers);
  lineage.origin = std::make_shared<const Origin>(std::move(origin));
  return lineage;
}

}  // namespace skald::stepping
