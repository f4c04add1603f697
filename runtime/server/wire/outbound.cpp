#include "runtime/server/wire/outbound.hpp"

#include <fmt/format.h>

#include "runtime/core/uuid.hpp"
#include "runtime/server/api/cloud_events.hpp"
#include "runtime/server/json/json_input.hpp"
#include "runtime/server/wire/conventions.hpp"
#include "runtime/server/wire/type_names.hpp"

namespace skald::server {
namespace {

constexpr std::string_view anyFault = "MassTransit.Fault";

/// What a format needs to know beyond the message.
struct Posting {
  BusWire wire;
  Envelope::Intent intent;
  const Message& message;
  std::string requestId;
  std::string correlationId;
  std::span<const std::string> acceptedTypes;
  const ReturnAddress* request = nullptr;

  [[nodiscard]] bool isCommand() const { return intent == Envelope::Intent::Send; }
};

/// As MassTransit does, a field of that name gives the envelope its correlation id.
std::optional<std::string> correlationFieldOf(const Message& message) {
  if (message.data.find("orrelationId\"") == std::string::npos) return std::nullopt;
  std::string data = message.data;
  std::optional<Uuid> id;
  JsonBody json{data};
  json.read(json.content(), [&](JsonInput& root) {
    root.members([&](std::string_view name, JsonInput& value) {
      if (foldName(name) == "correlationid") id = Uuid::parse(value.text());
    });
  });
  return id ? std::optional{id->text()} : std::nullopt;
}

void writeHost(JsonWriter& json, const Station& station) {
  json.name("host").object([&] {
    json.field("machineName", station.machine);
    json.field("processName", "skald");
    json.field("processId", station.processId);
    json.field("assembly", "Skald");
    for (const char* name : {"assemblyVersion", "frameworkVersion", "massTransitVersion"}) {
      json.field(name, station.version);
    }
    json.field("operatingSystemVersion", station.system);
  });
}

MessageHeaders commonHeaders(const Posting& posting) {
  const Message& message = posting.message;
  MessageHeaders headers;
  std::ranges::copy_if(message.headers, std::back_inserter(headers),
                       [](const auto& header) { return isApplicationHeader(header.first); });
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) headers.emplace_back(name, value);
  };
  add("traceparent", message.traceparent);
  add("tracestate", message.tracestate);
  if (posting.wire != BusWire::NServiceBus) add("MT-Activity-Id", message.traceparent);
  add(undoesHeader, message.undoes);
  add(undoesTypeHeader, message.undoesType);
  return headers;
}

void writeEnvelopeAddresses(JsonWriter& json, const Station& station, const Posting& posting, const AmqpMessage& amqp) {
  // `queue:` would have the sender declare a classic queue.
  const std::string inbox = posting.isCommand() ? "exchange:" + station.inbox : "";
  json.field("sourceAddress", station.addressOf(station.inbox));
  json.field("destinationAddress", station.addressOf(amqp.exchange.empty() ? amqp.routingKey : amqp.exchange));
  json.name("responseAddress").valueOrNull(posting.requestId.empty() ? "" : inbox);
  json.name("faultAddress").valueOrNull(inbox);
}

void encodeForMassTransit(const Station& station, const Posting& posting, AmqpMessage& amqp) {
  const Message& message = posting.message;
  const bool isMyServiceBus = posting.wire == BusWire::MyServiceBus;
  amqp.contentType = massTransitContentType;
  amqp.correlationId = guidOf(posting.correlationId);
  amqp.headers = commonHeaders(posting);
  if (isMyServiceBus) amqp.headers.emplace_back("content_type", massTransitContentType);
  const auto writeUrn = [](JsonWriter& out, std::string_view type) { out.value(urnOf(type)); };
  JsonWriter json{amqp.body};
  json.object([&] {
    json.field("messageId", message.id);
    json.name("requestId").valueOrNull(guidOf(posting.requestId));
    json.name("correlationId").valueOrNull(amqp.correlationId);
    json.field("conversationId", guidOf(message.conversationId.empty() ? message.id : message.conversationId));
    json.name("initiatorId").valueOrNull(guidOf(message.causationId));
    writeEnvelopeAddresses(json, station, posting, amqp);
    json.name("messageType").array([&] {
      writeUrn(json, message.type);
      if (message.type.starts_with(anyFault)) writeUrn(json, isMyServiceBus ? "MyServiceBus.Fault" : anyFault);
    });
    json.name("message").raw(message.data);
    json.name("expirationTime").raw("null");
    json.field("sentTime", *message.time);
    json.name("headers").object([&] {
      for (const auto& [name, value] : amqp.headers) json.anyName(name).value(value);
      if (isMyServiceBus || posting.acceptedTypes.empty()) return;
      json.name("MT-Request-AcceptType").list(posting.acceptedTypes, writeUrn);
    });
    writeHost(json, station);
    if (isMyServiceBus) json.field("contentType", plainJsonContentType);
  });
}

void encodeForNServiceBus(const Station& station, const Posting& posting, AmqpMessage& amqp) {
  const Message& message = posting.message;
  amqp.contentType = plainJsonContentType;
  amqp.correlationId = posting.correlationId;
  amqp.replyTo = station.inbox;
  amqp.type = message.type;
  amqp.body = message.data;
  amqp.headers = commonHeaders(posting);
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) amqp.headers.emplace_back(fmt::format("NServiceBus.{}", name), value);
  };
  add("MessageId", message.id);
  add("MessageIntent", posting.isCommand() ? "Send" : posting.intent == Envelope::Intent::Reply ? "Reply" : "Publish");
  add("EnclosedMessageTypes", message.type);
  add("ContentType", plainJsonContentType);
  add("CorrelationId", posting.correlationId);
  add("ConversationId", message.conversationId.empty() ? message.id : message.conversationId);
  add("RelatedTo", message.causationId);
  add("ReplyToAddress", station.inbox);
  add("TimeSent", formatNServiceBusTime(*message.time));
  add("OriginatingEndpoint", station.inbox);
  add("OriginatingMachine", station.machine);
  amqp.headers.emplace_back("$.diagnostics.originating.hostid", station.hostId);
  if (posting.intent != Envelope::Intent::Reply) return;
  add("SagaId", posting.request->sagaId);
  add("SagaType", posting.request->sagaType);
}

void encodeAsCloudEvent(const Station& station, const Posting& posting, AmqpMessage& amqp) {
  amqp.contentType = cloudEventType;
  amqp.correlationId = posting.correlationId;
  if (posting.isCommand()) amqp.replyTo = station.inbox;
  amqp.setHeader("traceparent", posting.message.traceparent);
  JsonWriter json{amqp.body};
  writeCloudEvent(json, posting.message);
}

Publication encode(const Station& station, const Posting& posting, Publication publication) {
  AmqpMessage& amqp = publication.message;
  amqp.messageId = posting.message.id;
  amqp.appId = station.appId();
  if (posting.wire == BusWire::CloudEvents) {
    encodeAsCloudEvent(station, posting, amqp);
  } else if (posting.wire == BusWire::NServiceBus) {
    encodeForNServiceBus(station, posting, amqp);
  } else {
    encodeForMassTransit(station, posting, amqp);
  }
  return publication;
}

bool isEnveloped(BusWire wire) { return wire == BusWire::MassTransit || wire == BusWire::MyServiceBus; }

Publication toTopic(std::string_view exchange) {
  return {.message = {.exchange = std::string{exchange}}, .target = AmqpTarget::Topic};
}

Publication toAddress(BusWire wire, const std::string& address) {
  const BusAddress place = isEnveloped(wire) ? BusAddress::parse(address) : BusAddress{address, true};
  return {.message = place.isQueue ? AmqpMessage{.routingKey = place.name} : AmqpMessage{.exchange = place.name}};
}

/// Gives the message the ids of an answer to `request`.
Publication answer(const Station& station, const ReturnAddress& request, Message& message, Publication place) {
  const std::string& asked = request.correlationId.empty() ? request.messageId : request.correlationId;
  if (!request.messageId.empty() || message.id.empty()) {
    message.id = guidOf(fmt::format("{} {} {}", message.type, request.messageId, request.requestId));
  }
  message.conversationId = request.conversationId;
  message.causationId = isEnveloped(request.wire) ? asked : request.messageId;
  message.replyTo = request.messageId;
  const auto intent = place.target == AmqpTarget::Topic ? Envelope::Intent::Publish : Envelope::Intent::Reply;
  return encode(station, {request.wire, intent, message, request.requestId, asked, {}, &request}, std::move(place));
}

std::string massTransitFault(const Station& station, const ReturnAddress& failed, Instant time,
                             const Problem& problem) {
  std::string data;
  JsonWriter json{data};
  json.object([&] {
    json.field("faultId", guidOf("fault " + failed.messageId));
    json.name("faultedMessageId").valueOrNull(guidOf(failed.messageId));
    json.field("timestamp", time);
    const bool isMassTransit = failed.wire == BusWire::MassTransit;
    json.name("exceptions").array([&] {
      json.object([&] {
        json.field("exceptionType", exceptionTypeOf(problem));
        json.name("innerException").raw("null");
        json.field("stackTrace", "");
        json.field("message", problem.message);
        if (!isMassTransit) return;
        json.field("source", "Skald");
        json.name("data").raw("null");
      });
    });
    writeHost(json, station);
    if (isMassTransit) json.name("faultMessageTypes").array([&] { json.value(urnOf(failed.type)); });
    json.name("message").raw(failed.data.empty() ? "{}" : failed.data);
  });
  return data;
}

}  // namespace

Publication commandFor(const Station& station, BusWire wire, const Message& command, std::string_view queue,
                       const std::vector<std::string>& replies, bool awaitsAnswer) {
  // What a handler sends echoes the correlation id, which leads a published reply back to its call.
  std::string correlationId = isEnveloped(wire) ? correlationFieldOf(command).value_or(command.id) : command.id;
  return encode(
      station,
      {wire, Envelope::Intent::Send, command, awaitsAnswer ? command.id : "", std::move(correlationId), replies},
      {.message = {.routingKey = std::string{queue}}});
}

Publication eventFor(const Station& station, BusWire wire, const Message& event, std::string_view exchange) {
  std::string correlationId = isEnveloped(wire) ? correlationFieldOf(event).value_or(event.key) : event.id;
  return encode(station, {wire, Envelope::Intent::Publish, event, {}, std::move(correlationId)}, toTopic(exchange));
}

Publication replyFor(const Station& station, const ReturnAddress& request, Message reply, std::string_view exchange) {
  const std::string& address = request.responseAddress;
  return answer(station, request, reply, address.empty() ? toTopic(exchange) : toAddress(request.wire, address));
}

std::optional<Publication> faultFor(const Station& station, const ReturnAddress& failed, Message context,
                                    const Problem& problem) {
  const std::string& address = failed.faultAddress.empty() ? failed.responseAddress : failed.faultAddress;
  if (isEnveloped(failed.wire)) {
    context.type = faultNameOf(failed.type);
    context.data = massTransitFault(station, failed, *context.time, problem);
    if (!address.empty()) return answer(station, failed, context, toAddress(failed.wire, address));
    Publication topic = toTopic(exchangeOf(context.type, failed.wire));
    topic.parentExchange = exchangeOf(anyFault, failed.wire);
    return answer(station, failed, context, std::move(topic));
  }
  if (failed.wire == BusWire::NServiceBus || address.empty()) return std::nullopt;
  context.type = "Fault";
  context.data.clear();
  JsonWriter json{context.data};
  json.object([&] {
    json.field("command", failed.type);
    json.field("id", failed.messageId);
    json.field("error", problem.message);
  });
  return answer(station, failed, context, toAddress(failed.wire, address));
}

std::string exceptionTypeOf(const Problem& problem) {
  std::string type = "Skald.";
  bool beginsWord = true;
  for (const char letter : problem.code) {
    if (letter != '_') type += beginsWord ? static_cast<char>(std::toupper(letter)) : letter;
    beginsWord = letter == '_';
  }
  return type;
}

}  // namespace skald::server
