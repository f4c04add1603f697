#include "runtime/server/api/shapes.hpp"

#include <fmt/core.h>

#include <array>
#include <functional>
#include <set>

#include "runtime/server/access/caller.hpp"
#include "runtime/server/api/answers.hpp"
#include "runtime/server/http/target.hpp"

namespace skald::server {
namespace {

/// Of an instance's open calls, and of its undos.
constexpr std::size_t mostListed = 1000;

std::string_view wordFor(auto choice, std::initializer_list<std::string_view> words) {
  const auto index = static_cast<std::size_t>(choice);
  return index < words.size() ? words.begin()[index] : "unknown";
}

void writeProblem(JsonWriter& json, const Problem& problem) {
  json.object([&] {
    json.field("code", problem.code);
    json.field("message", problem.message);
  });
}

/// What is wrong with a message that could not be read, or a step that failed, may quote the data.
void writeCauseOfLetter(JsonWriter& json, const Problem& cause, Payloads payloads) {
  const bool mayQuote = cause.code.starts_with("invalid_") || cause.code == "step_failed";
  writeProblem(json, mayQuote && payloads == Payloads::Withheld
                         ? Problem{cause.code, "the details need the role `inspect`"}
                         : cause);
}

void writeStanding(JsonWriter& json, const Address& address, std::string_view state, Status status,
                   std::uint64_t revision) {
  json.field("saga", address.saga);
  json.field("key", address.key);
  json.name("state").valueOrNull(state);
  json.field("status", nameOf(status));
  json.field("revision", revision);
}

void writeReply(JsonWriter& json, const skald::Response& reply) {
  json.object([&] {
    json.fieldIfAny("type", reply.type);
    if (!reply.data.empty()) json.name("data").raw(reply.data);
    if (reply.error) json.name("error").object([&] { json.field("message", *reply.error); });
  });
}

void writeOutcomeFields(JsonWriter& json, const Receipt& receipt) {
  json.name("id").valueOrNull(receipt.id);
  writeVerdict(json, receipt);
}

void writeReceiptFields(JsonWriter& json, const Receipt& receipt) {
  writeOutcomeFields(json, receipt);
  json.name("instances").array([&] {
    for (const InstanceOutcome& instance : receipt.instances) {
      json.object([&] {
        writeStanding(json, instance.address, instance.state, instance.status, instance.revision);
        if (instance.outcome != receipt.outcome) json.field("outcome", nameOf(instance.outcome));
      });
    }
  });
  if (receipt.response) writeReply(json.name("reply"), *receipt.response);
  if (receipt.timedOut) json.field("timedOut", true);
}

void writeMessageFields(JsonWriter& json, const Message& message) {
  json.field("id", message.id);
  json.fieldIfAny("type", message.type);
  json.name("data").raw(message.data.empty() ? std::string_view{"{}"} : message.data);
  json.fieldIfAny("saga", message.saga);
  if (!message.saga.empty()) json.field("key", message.key);
  if (message.time) json.field("time", *message.time);
  json.fieldIfAny("causationId", message.causationId);
  json.fieldIfAny("conversationId", message.conversationId);
  json.fieldIfAny("traceparent", message.traceparent);
  json.fieldIfAny("tracestate", message.tracestate);
  json.fieldIfAny("replyTo", message.replyTo);
  json.fieldIfAny("undoes", message.undoes);
  if (message.headers.empty()) return;
  json.name("headers").object([&] {
    for (const auto& [name, value] : message.headers) json.anyName(name).value(value);
  });
}

void writeAttempt(JsonWriter& json, const Attempt& attempt) {
  json.object([&] {
    json.field("attempt", attempt.number);
    json.field("time", attempt.time);
    json.field("error", attempt.error);
  });
}

void writeData(JsonWriter& json, const Program& program, const Instance& instance) {
  json.object([&] {
    for (const Slot& slot : program.slots) {
      const Value& value = instance.data.at(program.slots.idOf(slot).index);
      json.anyName(slot.name);
      // A field is none until it is first assigned, whatever its type.
      value.isNone() ? json.raw("null") : json.value(program, slot.type, value);
    }
  });
}

void writeDelivery(JsonWriter& json, const CallRecord& call) {
  json.field("attempt", call.attempt);
  json.field("delivery", call.accepted ? "accepted" : wordFor(call.delivery, {"queued", "out", "retrying", "stopped"}));
  json.field("madeAt", call.madeAt);
  if (call.delivery == Delivery::BackingOff) json.field("retryAt", call.retryAt);
  if (!call.failures.empty()) json.field("lastError", call.failures.back().error);
}

void writeCommand(JsonWriter& json, const MessageType& command) {
  json.field("type", command.wireName);
  json.field("service", command.service);
}

/// Lists the first calls that are `wanted`, and counts the rest.
void writeSomeCalls(JsonWriter& json, const InstanceView& view, std::string_view name, auto wanted, auto writeFields) {
  std::size_t count = 0;
  json.name(name).array([&] {
    for (const auto& entry : view.instance.calls) {
      const Program* program = view.versions->find(entry.value.version);
      if (program == nullptr || !wanted(entry.value) || ++count > mostListed) continue;
      json.object([&] { writeFields(*program, view.instance.idOf(entry.key).text(), entry.value); });
    }
  });
  if (count > mostListed) json.field(fmt::format("{}Omitted", name), count - mostListed);
}

void writeOpenCalls(JsonWriter& json, const InstanceView& view) {
  const auto isOpen = [](const CallRecord& call) {
    return call.role != CallRole::Undo && (call.isBeingDelivered() || (call.open && call.isPending()));
  };
  writeSomeCalls(json, view, "calls", isOpen,
                 [&](const Program& program, const std::string& id, const CallRecord& call) {
                   json.field("id", id);
                   writeCommand(json, program.messages[call.command]);
                   writeDelivery(json, call);
                 });
}

void writeUnansweredCalls(JsonWriter& json, const InstanceView& view) {
  writeSomeCalls(json, view, "unanswered", std::mem_fn(&CallRecord::isUndoneUnanswered),
                 [&](const Program& program, const std::string& id, const CallRecord& call) {
                   json.field("id", id);
                   writeCommand(json, program.messages[call.command]);
                 });
}

void writeUndos(JsonWriter& json, const InstanceView& view) {
  const Instance& instance = view.instance;
  const auto hasUndo = [](const CallRecord& call) {
    return call.role == CallRole::Call && call.undo != UndoState::None;
  };
  writeSomeCalls(json, view, "undos", hasUndo,
                 [&](const Program& program, const std::string& id, const CallRecord& call) {
                   if (const auto& undo = program.sites[call.site].undo)
                     writeCommand(json, program.messages[undo->command]);
                   json.field("undoes", id);
                   json.field("status", wordFor(call.undo, {"none", "registered", "due", "sent", "failed", "done"}));
                   if (const CallRecord* sent = instance.calls.find(call.partner)) {
                     json.field("id", instance.idOf(call.partner).text());
                     writeDelivery(json, *sent);
                   }
                 });
}

void writeClocks(JsonWriter& json, const Program& program, const Instance& instance) {
  json.name("timers").array([&] {
    for (const ArmedTimer& timer : instance.timers) {
      const State& state = program.states[timer.state];
      json.object([&] {
        json.field("state", state.name);
        json.field("kind", wordFor(state.timers.at(timer.timer).kind, {"after", "at", "every"}));
        json.field("dueAt", timer.dueAt);
      });
    }
  });
  json.name("deadlines").array([&] {
    for (const StartedDeadline& deadline : instance.deadlines) {
      json.object([&] {
        json.field("name", program.deadlines[deadline.deadline].name);
        json.field("status", wordFor(deadline.state, {"running", "met", "breached", "cancelled"}));
        json.field("dueAt", deadline.dueAt);
      });
    }
  });
}

void writeAuditFields(JsonWriter& json, const AuditRecord& record) {
  json.field("revision", record.revision);
  json.name("from").valueOrNull(record.from);
  json.name("to").valueOrNull(record.to);
  json.field("status", nameOf(record.status));
  json.field("outcome", record.isNote ? "noted" : nameOf(record.outcome));
  json.field("message", record.message);
  json.name("messageId").valueOrNull(record.messageId);
  json.name("actor").valueOrNull(record.actor);
  json.field("time", record.time);
  json.name("reason").valueOrNull(record.reason);
  json.fieldIfAny("traceId", record.trace.text());
}

}  // namespace

Payloads payloadsFor(const Caller& caller) { return caller.has(Role::Inspect) ? Payloads::Shown : Payloads::Withheld; }

void writeReceipt(JsonWriter& json, const Receipt& receipt) {
  json.object([&] { writeReceiptFields(json, receipt); });
}

Response receiptResponse(const Receipt& receipt) {
  if (receipt.outcome == Outcome::Rejected) {
    return problemResponse(receipt.error.value_or(Problem{"rejected", "the message was rejected"}), 409,
                           [&](JsonWriter& json) { writeReceiptFields(json, receipt); });
  }
  Response response =
      jsonResponse([&](JsonWriter& json) { writeReceipt(json, receipt); }, receipt.timedOut ? 202 : 200);
  if (receipt.instances.size() == 1)
    response.headers = fmt::format("ETag: \"{}\"\r\n", receipt.instances.front().revision);
  if (receipt.timedOut && !receipt.instances.empty()) {
    const Address& address = receipt.instances.front().address;
    response.headers +=
        fmt::format("Location: /v1/sagas/{}/instances/{}\r\n", escapeSegment(address.saga), escapeSegment(address.key));
  }
  return response;
}

Receipt refusalReceipt(std::string id, Problem problem) {
  return {.id = std::move(id), .outcome = Outcome::Rejected, .error = std::move(problem)};
}

void writeVerdict(JsonWriter& json, const Receipt& receipt) {
  json.field("outcome", nameOf(receipt.outcome));
  if (receipt.earlier) json.field("earlier", nameOf(*receipt.earlier));
  if (receipt.error) writeProblem(json.name("error"), *receipt.error);
}

void writeWorkResult(JsonWriter& json, const Receipt& receipt) {
  json.object([&] { writeOutcomeFields(json, receipt); });
}

void writeWork(JsonWriter& json, const Work& work) {
  json.object([&] {
    writeMessageFields(json, *work.command);
    json.field("service", work.service);
    json.field("attempt", work.command->attempt);
  });
}

void writeEvent(JsonWriter& json, const std::pair<std::string, Message>& entry) {
  json.object([&] {
    writeMessageFields(json, entry.second);
    json.field("cursor", entry.first);
  });
}

void writeDeadLetter(JsonWriter& json, const DeadLetter& letter, Payloads payloads) {
  json.object([&] {
    json.field("id", letter.id);
    json.field("kind", wordFor(letter.kind, {"incoming", "command", "quarantined", "event"}));
    json.fieldIfAny("subscriber", letter.subscriber);
    json.name("saga").valueOrNull(letter.address.saga);
    json.name("key").valueOrNull(letter.address.key);
    json.field("time", letter.time);
    writeCauseOfLetter(json.name("error"), letter.problem, payloads);
    const Message& whole = letter.message;
    const Message bare{.type = whole.type, .id = whole.id, .time = whole.time, .traceparent = whole.traceparent};
    json.name("message").object([&] { writeMessageFields(json, payloads == Payloads::Shown ? whole : bare); });
    if (payloads == Payloads::Withheld) json.field("withheld", true);
    json.name("attempts").list(letter.attempts, writeAttempt);
    const std::size_t made = letter.attempts.empty() ? 0 : letter.attempts.back().number;
    if (made > letter.attempts.size()) json.field("attemptsOmitted", made - letter.attempts.size());
  });
}

void writeAuditRecord(JsonWriter& json, const AuditRecord& record) {
  json.object([&] { writeAuditFields(json, record); });
}

void writeAuditEntry(JsonWriter& json, const AuditEntry& entry) {
  json.object([&] {
    json.field("cursor", entry.cursor);
    json.name("saga").valueOrNull(entry.address.saga);
    json.name("key").valueOrNull(entry.address.key);
    writeAuditFields(json, entry.record);
  });
}

void writeDeadLetterGroup(JsonWriter& json, const DeadLetterGroup& group, Payloads payloads) {
  json.object([&] {
    json.name("saga").valueOrNull(group.saga);
    json.name("type").valueOrNull(group.type);
    writeCauseOfLetter(json.name("error"), {group.code, group.example}, payloads);
    json.field("count", group.count);
    json.field("first", group.first);
    json.field("last", group.last);
  });
}

void writeInstanceRow(JsonWriter& json, const InstanceRow& row) {
  json.object([&] {
    writeStanding(json, row.address, row.state, row.status, row.revision);
    json.field("version", row.version);
    json.field("startedAt", row.startedAt);
    json.field("updatedAt", row.updatedAt);
    json.field("enteredAt", row.enteredAt);
    if (row.erased) json.field("erased", true);
  });
}

void writeInstance(JsonWriter& json, const InstanceView& view, Payloads payloads) {
  const Instance& instance = view.instance;
  const Program& program = view.program();
  json.object([&] {
    writeStanding(json, view.address, program.states[instance.state].name, instance.status(), instance.revision);
    json.field("version", instance.version);
    json.field("startedAt", instance.startedAt);
    json.field("updatedAt", instance.updatedAt);
    if (instance.erased) json.field("erased", true);
    if (payloads == Payloads::Withheld) json.field("withheld", true);
    payloads == Payloads::Shown ? writeData(json.name("data"), program, instance) : json.name("data").raw("{}");
    writeOpenCalls(json, view);
    writeUndos(json, view);
    writeUnansweredCalls(json, view);
    writeClocks(json, program, instance);
    json.field("deferred", instance.deferred.size());
    if (instance.compensation) json.field("compensatingTo", program.states[instance.compensation->target].name);
    if (instance.owedMigration) json.field("migratingTo", instance.owedMigration->to);
    if (instance.trouble) writeProblem(json.name("stuck"), *instance.trouble);
  });
}

void writeDefinition(JsonWriter& json, const Program& program, bool isCurrent) {
  std::set<std::string_view> services;
  for (const MessageType& message : program.messages) {
    if (!message.service.empty()) services.insert(message.service);
  }
  json.object([&] {
    json.field("saga", program.saga);
    json.field("version", program.version);
    json.field("current", isCurrent);
    json.field("fingerprint", program.fingerprint);
    json.field("key", program.keyName);
    json.name("states").array([&] {
      for (const State& state : program.states) {
        if (program.states.idOf(state) != rootState) json.value(state.name);
      }
    });
    json.name("services").list(services, [](JsonWriter& out, std::string_view service) { out.value(service); });
  });
}

}  // namespace skald::server
