#pragma once

#include "runtime/engine/engine.hpp"
#include "runtime/server/http/exchange.hpp"
#include "runtime/server/json/json_writer.hpp"

// How the engine's records look in the API.

namespace skald::server {

/// Whether the caller may see the data and headers of messages, and the data of instances.
enum class Payloads : std::uint8_t { Shown, Withheld };
[[nodiscard]] Payloads payloadsFor(const Caller& caller);

/// As an item of a batch.
void writeReceipt(JsonWriter& json, const Receipt& receipt);
/// As a whole answer: 200, 202 when a wait ran out, or 409 for a rejection.
[[nodiscard]] Response receiptResponse(const Receipt& receipt);
/// A message that the engine did not take, in the form of one that it rejected.
[[nodiscard]] Receipt refusalReceipt(std::string id, Problem problem);

/// The fields `outcome` and, if there are any, `earlier` and `error`.
void writeVerdict(JsonWriter& json, const Receipt& receipt);
void writeWorkResult(JsonWriter& json, const Receipt& receipt);
void writeWork(JsonWriter& json, const Work& work);
void writeEvent(JsonWriter& json, const std::pair<std::string, Message>& entry);
void writeDeadLetter(JsonWriter& json, const DeadLetter& letter, Payloads payloads);
void writeAuditRecord(JsonWriter& json, const AuditRecord& record);
void writeAuditEntry(JsonWriter& json, const AuditEntry& entry);
void writeDeadLetterGroup(JsonWriter& json, const DeadLetterGroup& group, Payloads payloads);
void writeInstanceRow(JsonWriter& json, const InstanceRow& row);
void writeInstance(JsonWriter& json, const InstanceView& view, Payloads payloads);
void writeDefinition(JsonWriter& json, const Program& program, bool isCurrent);

}  // namespace skald::server
