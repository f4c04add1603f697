#include "runtime/host/monitor.hpp"

#include "runtime/engine/lookups.hpp"

namespace skald {
namespace {

std::string traceIdOf(const Message& message) {
  const auto parent = TraceParent::parse(message.traceparent);
  return parent ? parent->trace.text() : std::string{};
}

/// A message that came with no trace context is in the trace of the step that it caused.
std::string traceIdOf(const Message& message, const Unit& unit) {
  constexpr std::size_t recordsSearched = 16;
  std::size_t searched = 0;
  for (const InstanceWrite& write : unit.instances) {
    for (const AuditRecord& record : write.audit) {
      if (record.messageId == message.id) return record.trace.text();
      if (++searched == recordsSearched) return traceIdOf(message);
    }
  }
  return traceIdOf(message);
}

}  // namespace

void Monitor::committed(const Unit& unit) {
  for (const InstanceWrite& write : unit.instances) noteSteps(write);
  for (const OutboxRow& row : unit.outbox) {
    if (row.message && !row.key.queue.empty()) noteCommand(row.key.queue, *row.message);
  }
  for (const DeadLetter& letter : unit.deadLetters) noteDeadLetter(letter, unit);
  counters_.events += unit.events.size();
  for (const auto& listener : listeners_) listener(unit);
  if (!unit.events.empty()) feedGrew();
}

void Monitor::feedGrew() {
  for (const auto& listener : feedListeners_) listener();
}

// A record's reason is not logged, as a saga may build it from its data.
void Monitor::noteSteps(const InstanceWrite& write) {
  const std::string_view saga = sagaOf(write.row.address);
  // The key of a waiting room is a value from a payload.
  const std::string_view key = isWaitingRoom(write.row.address) ? std::string_view{} : write.row.address.key;
  Counters::ByOutcome& steps = counters_.sagas[saga].steps;
  for (const AuditRecord& record : write.audit) {
    ++steps.at(static_cast<std::size_t>(record.outcome));
    const bool isStuck = record.status == Status::Stuck && record.outcome == Outcome::Applied;
    const bool isRepair = record.message.starts_with("operator ");
    if (!isStuck && !isRepair && !log_.shows(LogLevel::Debug)) continue;
    const std::string trace = record.trace.text();
    const Log::Fields fields{{"saga", saga},
                             {"key", key},
                             {"type", record.message},
                             {"messageId", record.messageId},
                             {"traceId", trace},
                             {"actor", record.actor},
                             {"outcome", nameOf(record.outcome)},
                             {"from", record.from},
                             {"to", record.to},
                             {"status", nameOf(record.status)},
                             {"revision", record.revision}};
    if (isStuck) log_.writeSome(LogLevel::Error, "instance stuck", fields);
    if (isRepair) log_.writeSome(LogLevel::Info, "repair", fields);
    log_.write(LogLevel::Debug, "step", fields);
  }
}

void Monitor::noteCommand(const std::string& service, const Message& command) {
  Counters::OfService& counters = counters_.services[service];
  ++counters.attempts;
  if (command.attempt <= 1) return;
  ++counters.retries;
  log_.writeSome(LogLevel::Info, "retry",
                 {{"saga", command.saga},
                  {"key", command.key},
                  {"type", command.type},
                  {"messageId", command.id},
                  {"traceId", traceIdOf(command)},
                  {"service", service},
                  {"attempt", command.attempt}});
}

void Monitor::noteDeadLetter(const DeadLetter& letter, const Unit& unit) {
  ++counters_.deadLetters;
  if (letter.kind == DeadLetter::Kind::Command) ++counters_.faults[letter.message.type];
  log_.writeSome(LogLevel::Warning, "dead letter",
                 {{"saga", letter.address.saga},
                  {"key", letter.address.key},
                  {"type", letter.message.type},
                  {"messageId", letter.message.id},
                  {"traceId", traceIdOf(letter.message, unit)},
                  {"deadLetter", letter.id},
                  {"code", letter.problem.code}});
}

void Monitor::breached(const Address& address, const effect::Breach& breach) {
  ++counters_.sagas[address.saga].breaches[breach.deadline];
  log_.writeSome(LogLevel::Warning, "deadline breached",
                 {{"saga", address.saga},
                  {"key", address.key},
                  {"traceId", breach.trace.text()},
                  {"deadline", breach.deadline},
                  {"dueAt", formatInstant(breach.dueAt)}});
}

void Monitor::withdrawn(const effect::Withdraw& delivery, Instant now) {
  counters_.services[delivery.command->service].attemptTimes.observe(now - delivery.queuedAt);
}

void Monitor::runChanged(const effect::RunChange& change) {
  Counters::OfSaga& counters = counters_.sagas[change.saga];
  if (change.began) ++counters.started;
  if (!isFinished(change.status)) return;
  ++(change.status == Status::Succeeded ? counters.succeeded : counters.failed);
  counters.lifetimes.observe(change.age);
}

void Monitor::spanEnded(const Span& span) {
  if (spanListener_) spanListener_(span);
}

void Monitor::breakerChanged(const std::string& service, bool isOpen) {
  counters_.services[service].breakerIsOpen = isOpen;
  log_.write(LogLevel::Warning, isOpen ? "breaker opened" : "breaker closed", {{"service", service}});
}

void Monitor::troubled(const Problem& problem) {
  ++counters_.storeErrors;
  log_.writeSome(LogLevel::Error, "store trouble", {{"code", problem.code}, {"detail", problem.message}});
}

}  // namespace skald
