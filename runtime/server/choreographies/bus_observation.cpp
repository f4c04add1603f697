#include "runtime/server/choreographies/bus_observation.hpp"

#include <algorithm>
#include <charconv>

#include "runtime/core/json.hpp"
#include "runtime/core/trace.hpp"
#include "runtime/core/unicode.hpp"
#include "runtime/server/json/json_input.hpp"
#include "runtime/server/wire/envelope.hpp"

namespace skald::server {
namespace {

std::string ifUsable(std::string_view text) { return choreography::isUsableName(text) ? std::string{text} : ""; }

std::string cutError(std::string_view text) {
  return std::string{firstCodePoints(text, choreography::longestErrorText)};
}

/// A message has one key. Of several choreographies, the one that it starts names the field.
std::string keyFieldOf(const std::string& type, const choreography::Declarations& hosted) {
  std::string field;
  for (const choreography::Declaration& one : hosted) {
    const auto index = one.typeCalled(type);
    if (!index || one.messages[*index].keyField.empty()) continue;
    if (one.startsWith(*index)) return one.messages[*index].keyField;
    if (field.empty()) field = one.messages[*index].keyField;
  }
  return field;
}

std::string keyInPayload(std::string& data, const std::string& field) {
  std::string key;
  if (field.empty() || !data.starts_with('{')) return key;
  JsonBody json{data};
  json.read(json.content(), [&, wanted = foldName(field)](JsonInput& root) {
    root.members([&](std::string_view name, JsonInput& value) {
      const bool isScalar = value.kind() == JsonInput::Kind::string || value.kind() == JsonInput::Kind::number;
      if (isScalar && foldName(name) == wanted) key = ifUsable(value.text());
    });
  });
  return key;
}

std::optional<choreography::Attempt> attemptShownBy(const Envelope& envelope, const AmqpMessage& message) {
  choreography::Attempt attempt;
  const auto& processing = envelope.processing;
  if (const auto& failure = envelope.failure; failure && !(processing && processing->ended)) {
    attempt = {.application = ifUsable(processing ? processing->endpoint : failure->queue),
               .consumer = ifUsable(message.header("MT-Fault-ConsumerType")),
               .outcome = choreography::Attempt::Outcome::Failed,
               .endedAt = failure->time.value_or(never),
               .errorType = cutError(failure->exceptionType),
               .errorText = cutError(failure->message)};
  } else if (processing) {
    attempt = {.application = ifUsable(processing->endpoint),
               .startedAt = processing->started.value_or(never),
               .endedAt = processing->ended.value_or(never)};
  }
  const std::string_view retries = message.header("NServiceBus.Retries");
  std::uint16_t retried = 0;
  std::from_chars(retries.begin(), retries.end(), retried);
  attempt.number += retried;
  return attempt.application.empty() ? std::nullopt : std::optional{attempt};
}

choreography::Trail trailOfFault(const Envelope& envelope, const Envelope::Fault& fault) {
  choreography::Trail trail{.id = ifUsable(fault.messageId), .type = ifUsable(fault.type)};
  trail.attempts.push_back({.application = ifUsable(envelope.source),
                            .outcome = choreography::Attempt::Outcome::Failed,
                            .endedAt = envelope.message.time.value_or(never),
                            .errorText = cutError(fault.error.message)});
  return trail;
}

choreography::Trail trailOfMessage(Envelope& envelope, const AmqpMessage& amqp,
                                   const choreography::Declarations& hosted) {
  Message& message = envelope.message;
  // A declaration may name a base type or an interface.
  const auto declared = std::ranges::find_if(envelope.types, [&](const std::string& type) {
    return std::ranges::any_of(hosted, [&](const auto& one) { return one.typeCalled(type).has_value(); });
  });
  choreography::Trail trail{.id = ifUsable(envelope.wireId),
                            .type = ifUsable(declared == envelope.types.end() ? message.type : *declared),
                            .sender = ifUsable(envelope.source),
                            .sentAt = message.time.value_or(never)};
  // MassTransit's `initiatorId` is a correlation id, and names no message.
  const bool namesCause = envelope.wire == BusWire::NServiceBus || envelope.wire == BusWire::CloudEvents;
  if (namesCause && message.causationId != trail.id) trail.cause = ifUsable(message.causationId);
  trail.key = keyInPayload(message.data, keyFieldOf(trail.type, hosted));
  if (const auto parent = TraceParent::parse(message.traceparent)) trail.trace = parent->trace.text();
  if (auto attempt = attemptShownBy(envelope, amqp)) trail.attempts.push_back(std::move(*attempt));
  return trail;
}

}  // namespace

Result<choreography::Trail> observeOnBus(AmqpMessage& message, const choreography::Declarations& hosted) try {
  Envelope envelope = decodeEnvelope(message).value();
  choreography::Trail trail =
      envelope.fault ? trailOfFault(envelope, *envelope.fault) : trailOfMessage(envelope, message, hosted);
  if (trail.id.empty() || trail.type.empty()) return Problem{"invalid_message", "it has no usable id or type"};
  return trail;
} catch (const Refused& refusal) {
  // A JSON error quotes the payload.
  return refusal.problem.code == "invalid_json" ? Problem{"invalid_json", "its body is not JSON"} : refusal.problem;
}

}  // namespace skald::server
