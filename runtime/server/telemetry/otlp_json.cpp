#include "runtime/server/telemetry/otlp_json.hpp"

#include "runtime/server/json/json_writer.hpp"

namespace skald::server {
namespace {

// The protocol's numbers.
constexpr int internalKind = 1;
constexpr int producerKind = 4;
constexpr int consumerKind = 5;
constexpr int errorStatus = 2;

void writeAttribute(JsonWriter& json, std::string_view key, std::string_view text,
                    std::string_view type = "stringValue") {
  if (text.empty()) return;
  json.object([&] {
    json.field("key", key);
    json.name("value").object([&] { json.field(type, text); });
  });
}

void writeAttribute(JsonWriter& json, std::string_view key, std::uint64_t number) {
  writeAttribute(json, key, std::to_string(number), "intValue");
}

void writeAttributes(JsonWriter& json, const Address& address, std::string_view messageId, const auto& writeMore) {
  json.name("attributes").array([&] {
    writeAttribute(json, "skald.saga", address.saga);
    writeAttribute(json, "skald.key", address.key);
    writeAttribute(json, "messaging.message.id", messageId);
    writeMore();
  });
}

void writeParticulars(JsonWriter& json, const Address& address, const Span::Step& step) {
  const AuditRecord& record = step.record;
  json.field("name", address.saga + ' ' + record.message);
  json.field("kind", record.messageId.empty() ? internalKind : consumerKind);
  writeAttributes(json, address, record.messageId, [&] {
    writeAttribute(json, "skald.from", record.from);
    writeAttribute(json, "skald.to", record.to);
    writeAttribute(json, "skald.status", nameOf(record.status));
    writeAttribute(json, "skald.outcome", nameOf(record.outcome));
    writeAttribute(json, "skald.revision", record.revision);
  });
  if (step.failed) json.name("status").object([&] { json.field("code", errorStatus); });
  if (!step.run) return;
  json.name("links").array([&] {
    json.object([&] {
      json.field("traceId", step.run->trace.text());
      json.field("spanId", spanText(step.run->span));
    });
  });
}

void writeParticulars(JsonWriter& json, const Address& address, const Span::Sending& sending) {
  json.field("name", "send " + (sending.type.empty() ? "reply" : sending.type));
  json.field("kind", producerKind);
  writeAttributes(json, address, sending.id, [&] {
    writeAttribute(json, "messaging.destination.name", sending.service);
    if (sending.attempt != 0) writeAttribute(json, "skald.attempt", sending.attempt);
  });
}

std::string nanosecondsAt(Instant time) { return std::to_string(time.time_since_epoch().count()) + "000"; }

}  // namespace

void appendOtlpSpan(std::string& out, const Span& span, Instant end) {
  JsonWriter json{out};
  json.object([&] {
    json.field("traceId", span.parent.origin->trace.text());
    json.field("spanId", spanText(span.id));
    if (span.parent.span != 0) json.field("parentSpanId", spanText(span.parent.span));
    json.fieldIfAny("traceState", span.parent.origin->tracestate);
    json.field("startTimeUnixNano", nanosecondsAt(span.start));
    json.field("endTimeUnixNano", nanosecondsAt(std::max(span.start, end)));
    std::visit([&](const auto& what) { writeParticulars(json, span.address, what); }, span.what);
  });
}

std::string otlpRequest(std::string_view serviceName, std::string_view spans) {
  std::string body = R"({"resourceSpans":[{"resource":{"attributes":[)";
  JsonWriter json{body};
  writeAttribute(json, "service.name", serviceName);
  return body.append(R"(]},"scopeSpans":[{"scope":{"name":"skald"},"spans":[)").append(spans).append("]}]}]}");
}

}  // namespace skald::server
