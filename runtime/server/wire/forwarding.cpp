#include "runtime/server/wire/forwarding.hpp"

#include <fmt/format.h>

#include "runtime/core/unicode.hpp"
#include "runtime/server/wire/conventions.hpp"
#include "runtime/server/wire/outbound.hpp"

namespace skald::server {
namespace {

constexpr std::size_t longestErrorInHeader = 2000;
constexpr std::string_view retryIdHeader = "ServiceControl.Retry.UniqueMessageId";

Publication toOwnQueue(AmqpMessage message, std::string queue) {
  message.exchange.clear();
  message.routingKey = std::move(queue);
  return {.message = std::move(message), .target = AmqpTarget::OwnQueue};
}

void addMassTransitHost(AmqpMessage& message, const Station& station, std::string_view reason) {
  message.setHeader("MT-Host-MachineName", station.machine);
  message.setHeader("MT-Host-ProcessName", "skald");
  message.setHeader("MT-Host-ProcessId", std::to_string(station.processId));
  message.setHeader("MT-Host-Assembly", "Skald");
  for (const std::string_view part : {"Assembly", "MassTransit", "Framework"}) {
    message.setHeader(fmt::format("MT-Host-{}Version", part), station.version);
  }
  message.setHeader("MT-Host-OperatingSystemVersion", station.system);
  message.setHeader("MT-Reason", reason);
}

/// ServiceControl takes no message without an id.
void addProcessingHost(Arrived& arrived, const Station& station) {
  AmqpMessage& message = arrived.message;
  if (message.messageId.empty()) message.messageId = arrived.id;
  if (message.messageId.empty()) message.messageId = guidOf(formatInstant(arrived.time) + message.body);
  const auto fillIn = [&](std::string_view name, std::string_view value) {
    if (message.header(name).empty()) message.setHeader(name, value);
  };
  fillIn("NServiceBus.MessageId", message.messageId);
  if (wireOf(message) == BusWire::NServiceBus || !message.contentType.empty()) {
    fillIn("NServiceBus.EnclosedMessageTypes", arrived.type);
  }
  message.setHeader("NServiceBus.ProcessingEndpoint", station.inbox);
  message.setHeader("NServiceBus.ProcessingMachine", station.machine);
  message.setHeader("$.diagnostics.hostid", station.hostId);
  message.setHeader("$.diagnostics.hostdisplayname", station.machine);
}

}  // namespace

Publication errorCopy(const Station& station, Arrived arrived, const Problem& problem, std::string_view sharedQueue,
                      Instant now) {
  AmqpMessage& message = arrived.message;
  const BusWire wire = wireOf(message);
  const std::string type = exceptionTypeOf(problem);
  const std::string_view text = firstCodePoints(problem.message, longestErrorInHeader);
  const std::string where = "   at Skald, endpoint " + station.inbox;
  if (wire == BusWire::NServiceBus) {
    addProcessingHost(arrived, station);
    message.setHeader("NServiceBus.FailedQ", station.inbox);
    message.setHeader("NServiceBus.TimeOfFailure", formatNServiceBusTime(now));
    message.setHeader("NServiceBus.ExceptionInfo.ExceptionType", type);
    message.setHeader("NServiceBus.ExceptionInfo.Message", text);
    message.setHeader("NServiceBus.ExceptionInfo.Source", "Skald");
    message.setHeader("NServiceBus.ExceptionInfo.StackTrace", where);
    return toOwnQueue(std::move(message), std::string{sharedQueue});
  }
  addMassTransitHost(message, station, "fault");
  if (wire == BusWire::MyServiceBus) {
    message.setHeader("MT-ExceptionType", type);
    message.setHeader("MT-ExceptionMessage", text);
    message.setHeader("MT-ExceptionStackTrace", where);
    message.setHeader("MT-RedeliveryCount", "0");
  }
  message.setHeader("MT-Fault-ExceptionType", type);
  message.setHeader("MT-Fault-Message", text);
  message.setHeader("MT-Fault-StackTrace", where);
  message.setHeader("MT-Fault-Timestamp", formatInstant(now));
  message.setHeader("MT-Fault-InputAddress", station.addressOf(station.inbox));
  message.setHeader("MT-Fault-ConsumerType", "Skald");
  message.setHeader("MT-Fault-MessageType", arrived.type);
  return toOwnQueue(std::move(message), station.inbox + "_error");
}

Publication skippedCopy(const Station& station, Arrived arrived) {
  addMassTransitHost(arrived.message, station, "dead-letter");
  return toOwnQueue(std::move(arrived.message), station.inbox + "_skipped");
}

Publication auditCopy(const Station& station, Arrived arrived, std::string_view queue, Instant now) {
  addProcessingHost(arrived, station);
  arrived.message.setHeader("NServiceBus.ProcessingStarted", formatNServiceBusTime(arrived.time));
  arrived.message.setHeader("NServiceBus.ProcessingEnded", formatNServiceBusTime(now));
  return toOwnQueue(std::move(arrived.message), std::string{queue});
}

bool isSentBack(const AmqpMessage& message) {
  return message.header("MT-Reason") == "fault" || !message.header(retryIdHeader).empty() ||
         !message.header("NServiceBus.FailedQ").empty();
}

std::optional<Publication> retryConfirmation(const AmqpMessage& message, Instant now) {
  const std::string_view queue = message.header("ServiceControl.Retry.AcknowledgementQueue");
  const std::string_view id = message.header(retryIdHeader);
  if (queue.empty() || id.empty()) return std::nullopt;
  AmqpMessage confirmation{.routingKey = std::string{queue}, .messageId = guidOf(formatInstant(now).append(id))};
  confirmation.setHeader("NServiceBus.MessageId", confirmation.messageId);
  confirmation.setHeader("NServiceBus.ControlMessage", "True");
  confirmation.setHeader("ServiceControl.Retry.Successful", formatNServiceBusTime(now));
  confirmation.setHeader(retryIdHeader, id);
  return Publication{.message = std::move(confirmation)};
}

}  // namespace skald::server
