#include "runtime/engine/tracer.hpp"

#include "runtime/core/mix.hpp"
#include "runtime/engine/lookups.hpp"

namespace skald {
namespace {

/// The key of a waiting room is a value from a payload.
Address addressInSpans(const Address& address) {
  return isWaitingRoom(address) ? Address{std::string{sagaOf(address)}} : address;
}

}  // namespace

SpanId Tracer::spanOf(const effect::Audit& step) const {
  const SpanId ofRevision = row_.instance.spanOfStep(step.revision);
  if (step.outcome == Outcome::Applied) return ofRevision;
  const std::uint64_t cause = step.cause ? Value::string(step.cause->id).digest() : 0;
  const auto time = static_cast<std::uint64_t>(workspace_.now.time_since_epoch().count());
  return mix(mix(ofRevision, cause), time + static_cast<std::uint64_t>(step.outcome)) | 1U;
}

void Tracer::recorded(const effect::Audit& step, const AuditRecord& record) {
  if (!isWanted(step.parent)) return;
  const Lineage& run = row_.instance.lineage;
  Span::Step what{record};
  what.record.reason.clear();
  what.failed = step.outcome == Outcome::Rejected || step.status == Status::Stuck || (step.cause && step.cause->error);
  if (run.origin && run.origin->trace != step.parent.origin->trace) {
    what.run = {run.origin->trace, row_.instance.spanOfStep(run.revision)};
  }
  workspace_.batch.notify(std::make_unique<Span>(
      Span{step.parent, spanOf(step), addressInSpans(row_.address), workspace_.now, std::move(what)}));
}

void Tracer::stamp(Message& message, Number number, const Origin& origin) const {
  const SpanId span = row_.instance.spanOfMessage(number, message.attempt);
  message.traceparent = TraceParent{origin.trace, span, origin.sampled}.text();
  message.tracestate = origin.tracestate;
  if (message.replyTo.empty()) message.headers = origin.headers;
}

void Tracer::send(Message& message, Number number, const Ancestor& parent, const std::string& service) {
  stamp(message, number, *parent.origin);
  if (!isWanted(parent)) return;
  workspace_.batch.notify(std::make_unique<Span>(
      Span{parent, row_.instance.spanOfMessage(number, message.attempt), addressInSpans(row_.address), workspace_.now,
           Span::Sending{message.type, message.id, service, message.attempt}}));
}

void Tracer::send(Message& command, const effect::Dispatch& dispatch) {
  send(command, dispatch.number, dispatch.parent, dispatch.program->messages[dispatch.command].service);
}

void Tracer::sendFromStep(Message& message, Number number) {
  // Only a repeated reply has no step. With no trace context, it continues from its call.
  if (step_ != nullptr) send(message, number, {step_->parent.origin, spanOf(*step_)}, {});
}

}  // namespace skald
