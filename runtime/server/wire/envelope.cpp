#include "runtime/server/wire/envelope.hpp"

#include <fmt/format.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>

#include "runtime/core/unicode.hpp"
#include "runtime/server/api/cloud_events.hpp"
#include "runtime/server/json/json_input.hpp"
#include "runtime/server/wire/conventions.hpp"
#include "runtime/server/wire/type_names.hpp"

namespace skald::server {
namespace {

constexpr std::size_t mostTypesOfMessage = 100;

[[noreturn]] void refuseEnvelope(std::string why) { throw Refused{{"invalid_message", std::move(why)}}; }

bool isNamed(std::string_view name, std::string_view wanted) {
  const auto lower = [](char byte) { return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte | ' ') : byte; };
  return std::ranges::equal(name, wanted, {}, lower, lower);
}

std::string_view firstGiven(std::initializer_list<std::string_view> texts) {
  const auto* found = std::ranges::find_if(texts, [](std::string_view text) { return !text.empty(); });
  return found == texts.end() ? std::string_view{} : *found;
}

/// Leaves out members that are null, and does nothing with what is no object.
void eachMember(JsonInput& object, const std::function<void(std::string_view, JsonInput&)>& visit) {
  if (object.kind() != JsonInput::Kind::object) return;
  object.members([&](std::string_view name, JsonInput& value) {
    if (value.kind() != JsonInput::Kind::null) visit(name, value);
  });
}

/// Gives the object's text.
std::string_view readObject(std::string& text, const std::function<void(std::string_view, JsonInput&)>& visit) {
  JsonBody json{text};
  if (!json.content().empty() && !json.content().starts_with('{')) refuseEnvelope("the body must be a JSON object");
  json.read(json.content(), [&](JsonInput& root) { eachMember(root, visit); });
  return json.content();
}

void addType(Envelope& envelope, std::string_view written) {
  if (!written.empty() && envelope.types.size() < mostTypesOfMessage) envelope.types.push_back(fullNameOf(written));
}

void addTypes(Envelope& envelope, std::string_view list) {
  for (std::size_t end = 0; end != std::string_view::npos; list.remove_prefix(end + 1)) {
    end = list.find(';');
    addType(envelope, list.substr(0, end));
  }
}

void addHeader(Envelope& envelope, std::string_view name, std::string_view value) {
  if (name == "traceparent" || name == "MT-Activity-Id") envelope.message.traceparent = value;
  if (isApplicationHeader(name) && isUtf8(name) && isUtf8(value)) envelope.message.headers.emplace_back(name, value);
}

/// The body is the data, and all else is in AMQP headers.
void readBareBody(AmqpMessage& message, Envelope& envelope) {
  if (!trimSpace(message.body).empty()) {
    envelope.message.data = readObject(message.body, [](std::string_view /*name*/, JsonInput& /*value*/) {});
  }
  for (const auto& [name, value] : message.headers) addHeader(envelope, name, value);
}

void readHost(std::string_view name, JsonInput& value, Envelope& envelope) {
  if (isNamed(name, "machineName")) envelope.machine = value.text();
  if (isNamed(name, "processName")) envelope.process = value.text();
}

void readRawMassTransit(AmqpMessage& message, Envelope& envelope) {
  readBareBody(message, envelope);
  addTypes(envelope, message.header("MT-MessageType"));
  envelope.wireId = message.header("MessageId");
  envelope.requestId = message.header("RequestId");
  envelope.correlationId = message.header("CorrelationId");
  envelope.message.conversationId = message.header("ConversationId");
  envelope.message.causationId = firstGiven({message.header("MT-InitiatorId"), message.header("InitiatorId")});
  envelope.source = BusAddress::parse(message.header("MT-Source-Address")).name;
  envelope.responseAddress = message.header("MT-Response-Address");
  envelope.faultAddress = message.header("MT-Fault-Address");
  if (std::string host{message.header("MT-Host-Info")}; isWellFormedJson(host) && host.starts_with('{')) {
    readObject(host, [&](std::string_view name, JsonInput& value) { readHost(name, value, envelope); });
  }
}

void readMassTransit(AmqpMessage& message, Envelope& envelope) {
  std::string source;
  std::string destination;
  std::string sentTime;
  const std::array<std::pair<std::string_view, std::string*>, 10> texts{{
      {"messageId", &envelope.wireId},
      {"requestId", &envelope.requestId},
      {"correlationId", &envelope.correlationId},
      {"conversationId", &envelope.message.conversationId},
      {"initiatorId", &envelope.message.causationId},
      {"sourceAddress", &source},
      {"destinationAddress", &destination},
      {"responseAddress", &envelope.responseAddress},
      {"faultAddress", &envelope.faultAddress},
      {"sentTime", &sentTime},
  }};
  bool hasData = false;
  readObject(message.body, [&](std::string_view name, JsonInput& value) {
    const auto* text = std::ranges::find_if(texts, [&](const auto& entry) { return isNamed(name, entry.first); });
    if (text != texts.end()) {
      *text->second = value.text();
    } else if (isNamed(name, "message") && value.kind() == JsonInput::Kind::object) {
      envelope.message.data = value.raw();
      hasData = true;
    } else if (isNamed(name, "messageType") && value.kind() == JsonInput::Kind::array) {
      value.items([&](JsonInput& urn) { addType(envelope, urn.text()); });
    } else if (isNamed(name, "headers")) {
      eachMember(value, [&](std::string_view header, JsonInput& its) { addHeader(envelope, header, its.text()); });
    } else if (isNamed(name, "host")) {
      eachMember(value, [&](std::string_view fact, JsonInput& its) { readHost(fact, its, envelope); });
    } else if (isNamed(name, "contentType")) {
      envelope.wire = BusWire::MyServiceBus;
    }
  });
  if (!hasData || envelope.types.empty()) {
    refuseEnvelope(
        "a MassTransit envelope needs the list `messageType` and the object `message`; for another "
        "format, set the content type");
  }
  envelope.message.time = parseInstant(sentTime);
  envelope.source = BusAddress::parse(source).name;
  envelope.destination = BusAddress::parse(destination).name;
}

Envelope::Intent intentOfMassTransit(const Envelope& envelope, const AmqpMessage& message) {
  const std::string& sentTo = envelope.destination.empty() ? message.exchange : envelope.destination;
  if (sentTo.find(':') != std::string::npos) return Envelope::Intent::Publish;
  const bool answers = !envelope.requestId.empty() && envelope.responseAddress.empty();
  return answers ? Envelope::Intent::Reply : Envelope::Intent::Send;
}

std::string exceptionText(JsonInput& exception) {
  std::string type;
  std::string text;
  eachMember(exception, [&](std::string_view name, JsonInput& value) {
    if (isNamed(name, "exceptionType")) type = value.text();
    if (isNamed(name, "message")) text = value.text();
  });
  return type.empty() ? text : fmt::format("{}: {}", type, text);
}

void readMassTransitFault(Envelope& envelope) {
  constexpr std::string_view generic = "MassTransit.Fault[[";
  const std::string_view type = envelope.types.empty() ? std::string_view{} : envelope.types.front();
  const bool namesType = type.starts_with(generic) && type.ends_with("]]");
  if (!namesType && type != "MassTransit.ReceiveFault") return;
  Envelope::Fault& fault = envelope.fault.emplace();
  if (namesType) fault.type = fullNameOf(type.substr(generic.size(), type.size() - generic.size() - 2));
  readObject(envelope.message.data, [&](std::string_view name, JsonInput& value) {
    if (isNamed(name, "faultedMessageId")) fault.messageId = value.text();
    if (!isNamed(name, "exceptions") || value.kind() != JsonInput::Kind::array) return;
    value.items([&](JsonInput& exception) {
      if (fault.error.message.empty()) fault.error.message = exceptionText(exception);
    });
  });
}

void readNServiceBus(AmqpMessage& message, Envelope& envelope) {
  readBareBody(message, envelope);
  addTypes(envelope, firstGiven({message.header("NServiceBus.EnclosedMessageTypes"), message.type}));
  envelope.wireId = message.header("NServiceBus.MessageId");
  envelope.correlationId = firstGiven({message.correlationId, message.header("NServiceBus.CorrelationId")});
  envelope.message.conversationId = message.header("NServiceBus.ConversationId");
  envelope.message.causationId = message.header("NServiceBus.RelatedTo");
  envelope.message.time = parseNServiceBusTime(message.header("NServiceBus.TimeSent"));
  envelope.source = message.header("NServiceBus.OriginatingEndpoint");
  envelope.machine = message.header("NServiceBus.OriginatingMachine");
  envelope.responseAddress = firstGiven({message.replyTo, message.header("NServiceBus.ReplyToAddress")});
  const std::string_view intent = message.header("NServiceBus.MessageIntent");
  if (isNamed(intent, "Send")) envelope.intent = Envelope::Intent::Send;
  if (isNamed(intent, "Publish")) envelope.intent = Envelope::Intent::Publish;
  if (isNamed(intent, "Reply")) envelope.intent = Envelope::Intent::Reply;
  if (intent.empty() || envelope.intent == Envelope::Intent::Reply) {
    envelope.requestId = firstGiven({envelope.correlationId, envelope.message.causationId});
  }
}

/// The attribute that a header holds in binary mode, or nothing.
std::string_view attributeIn(std::string_view header) {
  for (const std::string_view prefix : {"cloudEvents_", "cloudEvents:", "ce-", "ce_"}) {
    if (isNamed(header.substr(0, prefix.size()), prefix)) return header.substr(prefix.size());
  }
  return {};
}

void readCloudEventFault(Envelope& envelope) {
  Envelope::Fault& fault = envelope.fault.emplace();
  readObject(envelope.message.data, [&](std::string_view name, JsonInput& value) {
    if (isNamed(name, "command")) fault.type = value.text();
    if (isNamed(name, "id")) fault.messageId = value.text();
    if (isNamed(name, "error")) fault.error.message = value.text();
    if (isNamed(name, "transient")) fault.error.transient = value.text() == "true";
  });
}

void readCloudEvent(AmqpMessage& message, Envelope& envelope) {
  HttpHeaders attributes;
  for (const auto& [name, value] : message.headers) {
    if (attributeIn(name).empty()) continue;
    std::string escaped = boost::algorithm::replace_all_copy(value, "%", "%25");
    boost::algorithm::replace_all(escaped, "\"", "%22");
    attributes.emplace_back("ce-" + lowerCase(attributeIn(name)), std::move(escaped));
  }
  auto events = readCloudEvents(message.contentType, attributes, message.body);
  if (!events || events->items.size() != 1) refuseEnvelope("a message must hold one CloudEvent, with an id and a type");
  Incoming& event = events->items.front();
  if (event.problem) throw Refused{*event.problem};
  envelope.message = std::move(*event.message);
  envelope.wireId = std::move(event.sendersId);
  envelope.source = envelope.message.id.substr(0, envelope.message.id.find(' '));
  envelope.types = {envelope.message.type};
  envelope.correlationId = message.correlationId;
  envelope.responseAddress = message.replyTo;
  envelope.requestId = std::exchange(envelope.message.replyTo, {});
  if (!envelope.requestId.empty()) envelope.intent = Envelope::Intent::Reply;
  if (envelope.requestId.empty()) envelope.requestId = message.correlationId;
  if (envelope.message.type == "Fault") readCloudEventFault(envelope);
}

void readProcessing(const AmqpMessage& message, Envelope& envelope) {
  const std::string_view endpoint = message.header("NServiceBus.ProcessingEndpoint");
  if (endpoint.empty()) return;
  envelope.processing = {std::string{endpoint}, std::string{message.header("NServiceBus.ProcessingMachine")},
                         parseNServiceBusTime(message.header("NServiceBus.ProcessingStarted")),
                         parseNServiceBusTime(message.header("NServiceBus.ProcessingEnded"))};
}

void readFailure(const AmqpMessage& message, Envelope& envelope) {
  const auto text = [&](std::string_view name, std::string_view otherName = {}) {
    return std::string{firstGiven({message.header(name), otherName.empty() ? otherName : message.header(otherName)})};
  };
  if (!message.header("NServiceBus.FailedQ").empty()) {
    envelope.failure = {text("NServiceBus.FailedQ"), text("NServiceBus.ExceptionInfo.ExceptionType"),
                        text("NServiceBus.ExceptionInfo.Message"),
                        parseNServiceBusTime(text("NServiceBus.TimeOfFailure"))};
  } else if (message.header("MT-Reason") == "fault") {
    envelope.failure = {BusAddress::parse(text("MT-Fault-InputAddress")).name,
                        text("MT-Fault-ExceptionType", "MT-ExceptionType"),
                        text("MT-Fault-Message", "MT-ExceptionMessage"), parseInstant(text("MT-Fault-Timestamp"))};
  }
}

/// What is the same in every format.
void readProperties(const AmqpMessage& amqp, Envelope& envelope) {
  Message& message = envelope.message;
  if (envelope.wireId.empty()) envelope.wireId = amqp.messageId;
  if (message.id.empty()) message.id = envelope.wireId;
  if (!envelope.types.empty()) message.type = envelope.types.front();
  if (envelope.destination.empty()) envelope.destination = firstGiven({amqp.exchange, amqp.routingKey});
  const std::string_view trace = firstGiven({amqp.header("MT-Activity-Id"), amqp.header("traceparent")});
  if (!trace.empty()) message.traceparent = trace;
  if (!TraceParent::parse(message.traceparent)) message.traceparent.clear();
  if (message.tracestate.empty()) message.tracestate = amqp.header("tracestate");
  // Buses copy headers to all that a handler sends, so only Skald's own word counts here.
  if (amqp.appId.starts_with(skaldAppPrefix)) {
    message.undoes = amqp.header(undoesHeader);
    message.undoesType = amqp.header(undoesTypeHeader);
  }
  for (const std::string* text : {&message.id, &message.type, &message.causationId, &message.conversationId}) {
    if (!isUtf8(*text) || text->find('\0') != std::string::npos) refuseEnvelope("its ids and its type must be text");
  }
  readProcessing(amqp, envelope);
  readFailure(amqp, envelope);
}

bool hasContentType(const AmqpMessage& message, std::string_view start) {
  const std::string_view type = firstGiven({message.contentType, message.header("content_type")});
  return isNamed(type.substr(0, start.size()), start);
}

bool isRawMassTransit(const AmqpMessage& message) {
  return !hasContentType(message, massTransitContentType) && !message.header("MT-MessageType").empty();
}

}  // namespace

BusWire wireOf(const AmqpMessage& message) {
  if (hasContentType(message, massTransitContentType)) {
    return message.header("content_type").empty() ? BusWire::MassTransit : BusWire::MyServiceBus;
  }
  const auto marksCloudEvent = [](const auto& header) { return isNamed(attributeIn(header.first), "specversion"); };
  if (hasContentType(message, "application/cloudevents") || std::ranges::any_of(message.headers, marksCloudEvent)) {
    return BusWire::CloudEvents;
  }
  if (isRawMassTransit(message)) return BusWire::MassTransit;
  const bool hasBareBody = hasContentType(message, plainJsonContentType) || !message.type.empty() ||
                           !message.header("NServiceBus.MessageIntent").empty() ||
                           !message.header("NServiceBus.EnclosedMessageTypes").empty();
  return hasBareBody ? BusWire::NServiceBus : BusWire::MassTransit;
}

Result<Envelope> decodeEnvelope(AmqpMessage& message) {
  Envelope envelope{.wire = wireOf(message)};
  try {
    if (envelope.wire == BusWire::CloudEvents) {
      readCloudEvent(message, envelope);
    } else if (envelope.wire == BusWire::NServiceBus) {
      readNServiceBus(message, envelope);
    } else {
      (isRawMassTransit(message) ? readRawMassTransit : readMassTransit)(message, envelope);
      envelope.intent = intentOfMassTransit(envelope, message);
      readMassTransitFault(envelope);
    }
    readProperties(message, envelope);
  } catch (const Refused& refusal) {
    return refusal.problem;
  }
  return envelope;
}

}  // namespace skald::server
