#include "runtime/server/telemetry/metrics.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace skald::server {
namespace {

void addZeros(const Catalog& catalog, Counters& counters) {
  for (const auto& [name, saga] : catalog.sagas()) {
    Counters::OfSaga& ofSaga = counters.sagas[name];
    for (const Deadline& deadline : saga.current().deadlines) std::ignore = ofSaga.breaches[deadline.name];
  }
  for (const std::string& service : catalog.services()) std::ignore = counters.services[service];
}

void exposeSagas(Exposition& out, const Counters& counters) {
  out.counter("skald_steps_total", "Audit records written.");
  for (const auto& [saga, its] : counters.sagas) {
    for (const Outcome outcome :
         {Outcome::Applied, Outcome::Duplicate, Outcome::Deferred, Outcome::Ignored, Outcome::Rejected}) {
      out.sample({{"saga", saga}, {"outcome", nameOf(outcome)}}, its.steps.at(static_cast<std::size_t>(outcome)));
    }
  }
  out.counter("skald_instances_started_total", "Instances started.");
  for (const auto& [saga, its] : counters.sagas) out.sample({{"saga", saga}}, its.started);
  out.counter("skald_instances_finished_total", "Instances finished.");
  for (const auto& [saga, its] : counters.sagas) {
    out.sample({{"saga", saga}, {"status", nameOf(Status::Succeeded)}}, its.succeeded);
    out.sample({{"saga", saga}, {"status", nameOf(Status::Failed)}}, its.failed);
  }
  out.histogram("skald_instance_duration_seconds", "Time from the start of an instance to its end.");
  for (const auto& [saga, its] : counters.sagas) out.sample({{"saga", saga}}, its.lifetimes);
  out.counter("skald_deadline_breaches_total", "Deadlines that passed before they were met.");
  for (const auto& [saga, its] : counters.sagas) {
    for (const auto& [deadline, count] : its.breaches) out.sample({{"saga", saga}, {"deadline", deadline}}, count);
  }
}

void exposeServices(Exposition& out, const Catalog& catalog, Counters& counters) {
  out.counter("skald_attempts_total", "Commands queued for delivery, retries included.");
  for (const auto& [service, its] : counters.services) out.sample({{"service", service}}, its.attempts);
  out.counter("skald_retries_total", "Commands queued again after a failure.");
  for (const auto& [service, its] : counters.services) out.sample({{"service", service}}, its.retries);
  out.histogram("skald_attempt_duration_seconds", "Time from queueing a command to its answer, failure or withdrawal.");
  for (const auto& [service, its] : counters.services) out.sample({{"service", service}}, its.attemptTimes);
  out.gauge("skald_breaker_open", "1 while a service gets only probes.");
  for (const auto& [service, its] : counters.services) out.sample({{"service", service}}, its.breakerIsOpen ? 1U : 0U);

  std::map<std::string_view, std::string_view> serviceOf;
  for (const auto& [name, saga] : catalog.sagas()) {
    for (const ProgramPointer& program : saga.programs) {
      for (const MessageType& type : program->messages) {
        if (type.kind == MessageKind::Command) serviceOf[type.wireName] = type.service;
      }
    }
  }
  out.counter("skald_faults_total", "Commands that failed for good.");
  for (const auto& [command, service] : serviceOf) {
    out.sample({{"service", service}, {"command", command}}, counters.faults[command]);
  }
}

void exposeRoutes(Exposition& out, const Counters& counters) {
  out.counter("skald_http_requests_total", "HTTP requests answered.");
  for (const auto& [route, its] : counters.routes) {
    for (const auto& [status, count] : its.statuses) {
      out.sample({{"route", route}, {"code", std::to_string(status)}}, count);
    }
  }
  out.histogram("skald_http_request_duration_seconds", "Time from a request's headers to its answer.");
  for (const auto& [route, its] : counters.routes) {
    if (!its.statuses.empty()) out.sample({{"route", route}}, its.times);
  }
}

void exposeBroker(Exposition& out, const Counters::OfBroker& broker) {
  out.gauge("skald_broker_up", "1 while both connections to RabbitMQ are open.").sample({}, broker.isUp ? 1U : 0U);
  out.gauge("skald_broker_blocked", "1 while an alarm of RabbitMQ holds up publishing.")
      .sample({}, broker.isBlocked ? 1U : 0U);
  out.counter("skald_broker_disconnections_total", "Connections that were lost.").sample({}, broker.disconnections);
  out.counter("skald_broker_received_total", "Messages taken from the inbox.").sample({}, broker.received);
  out.counter("skald_broker_set_aside_total", "Messages moved from the inbox to another queue.");
  out.sample({{"queue", "error"}}, broker.failed);
  out.sample({{"queue", "skipped"}}, broker.skipped);
  out.counter("skald_broker_published_total", "Messages published.");
  out.sample({{"outcome", "confirmed"}}, broker.confirmed);
  out.sample({{"outcome", "unconfirmed"}}, broker.unconfirmed);
}

Status usualStatusIn(const State& state) {
  if (state.kind == StateKind::Success) return Status::Succeeded;
  return state.kind == StateKind::Failure ? Status::Failed : Status::Running;
}

void exposeInstances(Exposition& out, const Catalog& catalog, const Totals& totals) {
  std::map<std::tuple<std::string_view, std::string_view, Status>, std::uint64_t> counts;
  for (const auto& [name, saga] : catalog.sagas()) {
    const Program& program = saga.current();
    for (const State& state : program.states) {
      if (program.states.idOf(state) != rootState) counts.try_emplace({name, state.name, usualStatusIn(state)});
    }
  }
  for (const Totals::Instances& some : totals.instances) counts[{some.saga, some.state, some.status}] += some.count;
  out.gauge("skald_instances", "Stored instances.");
  for (const auto& [where, count] : counts) {
    const auto& [saga, state, status] = where;
    out.sample({{"saga", saga}, {"state", state}, {"status", nameOf(status)}}, count);
  }
}

}  // namespace

void exposeCounters(Exposition& out, const Catalog& catalog, Counters& counters) {
  addZeros(catalog, counters);
  out.counter("skald_messages_total", "Messages and results taken over HTTP.");
  for (std::size_t outcome = 0; outcome < counters.messages.size(); ++outcome) {
    out.sample({{"outcome", nameOf(static_cast<Outcome>(outcome))}}, counters.messages.at(outcome));
  }
  exposeSagas(out, counters);
  exposeServices(out, catalog, counters);
  exposeRoutes(out, counters);
  if (counters.broker) exposeBroker(out, *counters.broker);
  out.counter("skald_events_published_total", "Events published.").sample({}, counters.events);
  out.counter("skald_dead_letters_total", "Dead letters made.").sample({}, counters.deadLetters);
  out.counter("skald_store_errors_total", "Failures of the store.").sample({}, counters.storeErrors);
  out.counter("skald_store_retries_total", "Inputs that ran again, as another node came first.")
      .sample({}, counters.retriedJobs);
  out.histogram("skald_commit_duration_seconds", "Time to store a batch.").sample({}, counters.commitTimes);
  out.counter("skald_spans_exported_total", "Spans that the collector took.").sample({}, counters.spansExported);
  out.counter("skald_spans_dropped_total", "Spans that were refused or found no room.")
      .sample({}, counters.spansDropped);
}

void exposeTotals(Exposition& out, const Catalog& catalog, const Totals& totals, Instant now) {
  exposeInstances(out, catalog, totals);
  std::map<std::string_view, Totals::Queue> queues;
  for (const std::string& service : catalog.services()) queues[service].oldest = now;
  // The queue with no name holds events and replies for hosted sagas.
  for (const Totals::Queue& queue : totals.queues)
    queues[queue.name.empty() ? "(sagas)" : std::string_view{queue.name}] = queue;
  out.gauge("skald_queue_depth", "Commands that wait for a worker or are with one.");
  for (const auto& [service, queue] : queues) out.sample({{"service", service}}, queue.length);
  out.gauge("skald_queue_age_seconds", "Time since the oldest of those commands was queued.");
  for (const auto& [service, queue] : queues)
    out.sample({{"service", service}}, std::max(now - queue.oldest, Duration{}));
  out.gauge("skald_stored_dead_letters", "Dead letters that are neither replayed nor discarded.")
      .sample({}, totals.deadLetters);
}

}  // namespace skald::server
