#include "runtime/server/choreographies/run_json.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace skald::server {
namespace {

using choreography::FindingKind;

constexpr std::array<std::string_view, 4> linkNames{"start", "cause", "key", "none"};
constexpr std::array<std::string_view, 7> stepStatusNames{"retrying", "failed",  "handled", "awaited",
                                                          "overdue",  "missing", "quiet"};

std::string_view nameAt(const auto& names, auto position) { return names.at(static_cast<std::size_t>(position)); }

void writeNames(JsonWriter& json, const std::vector<std::string>& names) {
  json.list(names, [](JsonWriter& out, const std::string& name) { out.value(name); });
}

void writeIndex(JsonWriter& json, std::optional<std::size_t> index) { index ? json.value(*index) : json.raw("null"); }

void writeMilliseconds(JsonWriter& json, std::optional<Duration> time) {
  if (!time) return json.raw("null");
  const auto micros = std::max<std::int64_t>(time->count(), 0);  // clocks differ
  json.raw(micros % 1000 == 0 ? std::to_string(micros / 1000) : fmt::format("{}.{:03}", micros / 1000, micros % 1000));
}

std::optional<Duration> timeBetween(Instant from, Instant to) {
  return from == never || to == never ? std::nullopt : std::optional{to - from};
}

void writeDeclaredReaction(JsonWriter& json, const choreography::Declaration& declared,
                           const choreography::Reaction& reaction) {
  json.field("service", reaction.service);
  writeNames(json.name("on"), declared.namesOf(reaction.triggers));
  writeNames(json.name("emits"), declared.namesOf(reaction.outcomes));
  json.field("mode", reaction.allOutcomes ? "allOf" : "oneOf");
  json.name("verb").valueOrNull(declared.verbOf(reaction));
  json.field("optional", reaction.optional);
  json.name("within").valueOrNull(reaction.within ? formatDuration(*reaction.within) : "");
  writeMilliseconds(json.name("withinMs"), reaction.within);
}

void writeRunCounts(JsonWriter& json, const std::string& name, const choreography::Tallies& tallies) {
  const auto count = [&](std::optional<choreography::RunStatus> status, std::uint32_t findings) {
    return choreography::RunFilter{name, status, findings}.countIn(tallies);
  };
  json.field("authority", "reconstructed");
  json.field("total", count({}, 0));
  for (std::size_t index = 0; index < choreography::runStatusNames.size(); ++index) {
    json.field(choreography::runStatusNames[index], count(static_cast<choreography::RunStatus>(index), 0));
  }
  json.name("findings").object([&] {
    for (std::size_t index = 0; index < choreography::findingNames.size(); ++index) {
      json.field(choreography::findingNames[index], count({}, bitOf(static_cast<FindingKind>(index))));
    }
  });
}

void writeRunFields(JsonWriter& json, const choreography::RunSummary& run) {
  json.field("kind", "choreography");
  json.field("authority", "reconstructed");
  json.field("choreography", run.choreography);
  json.field("id", run.id);
  json.name("key").valueOrNull(run.key);
  json.field("status", nameAt(choreography::runStatusNames, run.status));
  json.name("outcome").valueOrNull(run.outcome);
  json.field("startedAt", run.startedAt);
  json.field("updatedAt", run.updatedAt);
  writeMilliseconds(json.name("durationMs"), timeBetween(run.startedAt, run.updatedAt));
  json.field("dueAt", run.dueAt);
  json.name("traceId").valueOrNull(run.trace);
  json.field("messageCount", run.messages);
  json.name("findingKinds").array([&] {
    for (std::size_t index = 0; index < choreography::findingNames.size(); ++index) {
      if ((run.findings & bitOf(static_cast<FindingKind>(index))) != 0) json.value(choreography::findingNames[index]);
    }
  });
}

class RunWriter {
 public:
  RunWriter(JsonWriter& json, const choreography::RunInContext& found)
      : json_{json}, run_{found.run}, declared_{found.declaration} {}

  void write() {
    writeRunFields(json_, run_.summary);
    writeNames(json_.name("applications"), applications());
    objects("messages", run_.messages, [&](const auto& one) { message(one); });
    objects("steps", run_.steps, [&](const auto& one) { step(one); });
    objects("findings", run_.findings, [&](const auto& one) { finding(one); });
  }

 private:
  void objects(std::string_view name, const auto& items, const auto& writeFields) {
    json_.name(name).list(items, [&](JsonWriter& out, const auto& item) { out.object([&] { writeFields(item); }); });
  }

  [[nodiscard]] const std::string& senderOf(const choreography::RunMessage& one) const {
    return one.emittedBy ? run_.steps[*one.emittedBy].application : one.trail.sender;
  }

  [[nodiscard]] std::vector<std::string> applications() const {
    std::vector<std::string> names;
    const auto add = [&](const std::string& name) {
      if (!name.empty() && std::ranges::find(names, name) == names.end()) names.push_back(name);
    };
    add(senderOf(run_.messages.front()));
    for (const choreography::Step& one : run_.steps) add(one.application);
    for (const choreography::RunMessage& one : run_.messages) add(senderOf(one));
    return names;
  }

  void messageFields(const choreography::RunMessage& one) {
    json_.field("id", one.trail.id);
    json_.field("type", one.trail.type);
    json_.field("sentAt", one.trail.sentAt);
    json_.field("link", nameAt(linkNames, one.link));
  }

  void message(const choreography::RunMessage& one) {
    messageFields(one);
    json_.name("application").valueOrNull(senderOf(one));
    json_.name("cause").valueOrNull(one.trail.cause);
    json_.name("traceId").valueOrNull(one.trail.trace);
    json_.field("declared", one.type.has_value());
    json_.field("end", one.type && declared_.endsWith(*one.type));
  }

  void error(const choreography::Attempt* attempt) {
    json_.name("error");
    if (attempt == nullptr || (attempt->errorType.empty() && attempt->errorText.empty())) return json_.raw("null");
    json_.object([&] {
      json_.name("type").valueOrNull(attempt->errorType);
      json_.name("message").valueOrNull(attempt->errorText);
    });
  }

  void attempts(const choreography::Step& one, Instant sentAt) {
    const choreography::Attempt* last = one.decisiveAttempt();
    const Instant startedAt = last != nullptr ? one.attempts.front().startedAt : never;
    json_.field("startedAt", startedAt);
    json_.field("endedAt", last != nullptr ? last->endedAt : never);
    // If the first attempt was not observed, the wait is unknown.
    const bool hasFirst = last != nullptr && one.attempts.front().number == 1;
    writeMilliseconds(json_.name("handoffMs"), timeBetween(sentAt, hasFirst ? startedAt : never));
    writeMilliseconds(json_.name("handlerMs"),
                      last != nullptr ? timeBetween(last->startedAt, last->endedAt) : std::nullopt);
    std::size_t tries = std::max<std::size_t>(one.attempts.size(), 1);
    objects("attempts", one.attempts, [&](const choreography::Attempt& attempt) {
      tries = std::max<std::size_t>(tries, attempt.number);
      json_.field("attempt", attempt.number);
      json_.field("outcome", nameAt(stepStatusNames, attempt.outcome));
      json_.field("startedAt", attempt.startedAt);
      json_.field("endedAt", attempt.endedAt);
      error(&attempt);
    });
    json_.field("retries", tries - 1);
    error(last);
  }

  void step(const choreography::Step& one) {
    const choreography::RunMessage& trigger = run_.messages[one.message];
    json_.field("id", &one - run_.steps.data());
    json_.name("application").valueOrNull(one.application);
    json_.name("consumer").valueOrNull(one.consumer);
    json_.name("message").object([&] {
      json_.field("id", trigger.trail.id);
      json_.field("type", trigger.trail.type);
    });
    json_.name("cause").valueOrNull(trigger.trail.cause);
    writeIndex(json_.name("after"), trigger.emittedBy);
    writeIndex(json_.name("reaction"), one.reaction);
    json_.field("declared", one.reaction.has_value());
    json_.field("optional", one.reaction && declared_.reactions[*one.reaction].optional);
    json_.field("status", nameAt(stepStatusNames, one.status));
    json_.field("evidence", !one.attempts.empty() ? "observed" : one.emitted.empty() ? "none" : "inferred");
    attempts(one, trigger.trail.sentAt);
    objects("emitted", one.emitted, [&](const choreography::Emitted& emitted) {
      messageFields(emitted.message);
      json_.field("declared", emitted.declared);
    });
    writeNames(json_.name("awaiting"), declared_.namesOf(one.awaiting));
    json_.field("dueAt", one.dueAt);
    json_.field("overdue", one.overdue);
  }

  void finding(const choreography::Finding& one) {
    const bool isError = one.kind == FindingKind::Failure || one.kind == FindingKind::Overdue;
    json_.field("kind", nameAt(choreography::findingNames, one.kind));
    json_.field("severity", isError ? "error" : one.kind == FindingKind::QuietOptional ? "info" : "warning");
    writeIndex(json_.name("step"), one.step);
    json_.name("application").valueOrNull(one.application);
    json_.name("messageId").valueOrNull(one.messageId);
    json_.field("text", one.text);
  }

  JsonWriter& json_;
  const choreography::Run& run_;
  const choreography::Declaration& declared_;
};

}  // namespace

void writeChoreography(JsonWriter& json, const choreography::Declaration& declaration,
                       const choreography::Tallies& tallies) {
  json.object([&] {
    json.field("kind", "choreography");
    json.field("authority", "declared");
    json.field("name", declaration.name);
    json.name("doc").valueOrNull(declaration.doc);
    json.field("key", declaration.key);
    writeNames(json.name("starts"), declaration.namesOf(declaration.starts));
    writeNames(json.name("ends"), declaration.namesOf(declaration.ends));
    writeNames(json.name("services"), declaration.services());
    json.name("messages").list(declaration.messages, [](JsonWriter& out, const choreography::MessageType& type) {
      out.object([&] {
        out.field("name", type.name);
        out.field("wireName", type.wireName);
        out.field("kind", type.isCommand ? "command" : "event");
      });
    });
    json.name("reactions").list(declaration.reactions, [&](JsonWriter& out, const choreography::Reaction& reaction) {
      out.object([&] { writeDeclaredReaction(out, declaration, reaction); });
    });
    json.name("runs").object([&] { writeRunCounts(json, declaration.name, tallies); });
  });
}

void writeRunSummary(JsonWriter& json, const choreography::RunSummary& run) {
  json.object([&] { writeRunFields(json, run); });
}

void writeRun(JsonWriter& json, const choreography::RunInContext& found) {
  json.object([&] { RunWriter{json, found}.write(); });
}

}  // namespace skald::server
