#include "runtime/server/api/bodies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "runtime/core/json.hpp"
#include "runtime/core/limits.hpp"
#include "runtime/core/unicode.hpp"
#include "runtime/server/api/cloud_events.hpp"
#include "runtime/server/json/json_input.hpp"

namespace skald::server {
namespace {

using JsonKind = JsonInput::Kind;

constexpr std::size_t usualWork = 10;
constexpr std::size_t mostWork = 10'000;
constexpr Duration longestPoll = std::chrono::minutes{5};
constexpr Duration usualLease = std::chrono::seconds{30};
constexpr Duration longestLease = std::chrono::hours{24};

constexpr std::array<std::string_view, 9> repairActions{"retry",      "skip", "pause",     "resume", "move",
                                                        "compensate", "edit", "terminate", "erase"};

/// Reads the fields of one object. The first that does not fit is noted and reading goes on, as the rest of the body
/// must still be checked and may hold other messages.
class FieldReader {
 public:
  explicit FieldReader(const char* code) : code_{code} {}

  std::optional<Problem> problem;

  bool expect(bool holds, std::string_view field, std::string_view expectation) {
    if (!holds && !problem) problem = Problem{code_, fmt::format("`{}` must be {}", field, expectation)};
    return holds;
  }

  /// Calls `visit(foldedName, value)` for each field that is not null.
  void fields(JsonInput& object, const auto& visit) {
    object.members([&](std::string_view name, JsonInput& value) {
      if (value.kind() != JsonKind::null) visit(foldName(name), value);
    });
  }

  std::string_view text(std::string_view field, JsonInput& value) {
    const bool fits = value.kind() == JsonKind::string || value.kind() == JsonKind::number;
    return expect(fits, field, "a string") ? value.text() : "";
  }

  template <class Whole>
  Whole whole(std::string_view field, JsonInput& value) {
    const std::string_view digits = value.text();
    Whole number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    expect(error == std::errc{} && end == digits.end(), field, "a whole number, 0 or more");
    return number;
  }

  bool boolean(std::string_view field, JsonInput& value) {
    const std::string word = foldName(value.text());
    expect(word == "true" || word == "false", field, "true or false");
    return word == "true";
  }

  void strings(std::string_view field, JsonInput& value, std::vector<std::string>& into) {
    if (!expect(value.kind() == JsonKind::array, field, "an array of strings")) return;
    value.items([&](JsonInput& item) {
      expect(item.kind() == JsonKind::string, field, "an array of strings");
      appendWithinLimit(into, std::string{item.text()});
    });
  }

  template <class Item>
  static void appendWithinLimit(std::vector<Item>& items, std::type_identity_t<Item>&& item) {
    refuseFullBatch(items.size());
    items.push_back(std::move(item));
  }

 private:
  const char* code_;
};

CallError readCallError(FieldReader& reader, JsonInput& value) {
  CallError error;
  if (value.kind() == JsonKind::string) {
    error.message = value.text();
  } else if (reader.expect(value.kind() == JsonKind::object, "error", "an object with `message` and `transient`")) {
    reader.fields(value, [&](std::string_view name, JsonInput& field) {
      if (name == "message") error.message = reader.text("error.message", field);
      if (name == "transient") error.transient = reader.boolean("error.transient", field);
    });
  }
  return error;
}

void readHeaders(FieldReader& reader, JsonInput& value, Message& message) {
  if (!reader.expect(value.kind() == JsonKind::object, "headers", "an object")) return;
  std::size_t bytes = 0;
  value.members([&](std::string_view name, JsonInput& header) {
    if (header.kind() == JsonKind::null) return;
    const std::string_view text = header.text();
    bytes += name.size() + text.size() + 1;
    if (bytes <= limits::headerBytes) message.headers.emplace_back(name, text);
  });
  reader.expect(bytes <= limits::headerBytes, "headers", fmt::format("at most {} bytes in all", limits::headerBytes));
}

void readEnvelopeField(FieldReader& reader, std::string_view name, JsonInput& value, Message& message) {
  if (name == "id") {
    message.id = reader.text("id", value);
  } else if (name == "type") {
    message.type = reader.text("type", value);
  } else if (name == "data") {
    if (reader.expect(value.kind() == JsonKind::object, "data", "an object")) message.data = value.raw();
  } else if (name == "error") {
    message.error = readCallError(reader, value);
  } else if (name == "attempt") {
    message.attempt = reader.whole<std::uint32_t>("attempt", value);
  } else if (name == "time") {
    message.time = parseInstant(value.text());
    reader.expect(message.time.has_value(), "time", R"(a timestamp with an offset, such as "2027-03-27T12:00:00Z")");
  } else if (name == "headers") {
    readHeaders(reader, value, message);
  } else if (name == "causationid") {
    message.causationId = reader.text("causationId", value);
  } else if (name == "conversationid") {
    message.conversationId = reader.text("conversationId", value);
  } else if (name == "traceparent") {
    message.traceparent = reader.text("traceparent", value);
  } else if (name == "tracestate") {
    message.tracestate = reader.text("tracestate", value);
  } else if (name == "replyto") {
    message.replyTo = reader.text("replyTo", value);
  } else if (name == "undoes") {
    message.undoes = reader.text("undoes", value);
  }
}

Problem notAnEnvelope() {
  return {"invalid_message", R"(a message must be an object such as {"type": "OrderSubmitted", "data": {...}})"};
}

Incoming readEnvelope(JsonInput& value) {
  Incoming incoming;
  if (value.kind() != JsonKind::object) {
    incoming.problem = notAnEnvelope();
    return incoming;
  }
  FieldReader reader{"invalid_message"};
  std::string_view source;
  bool isCloudEvent = false;  // under a plain content type
  reader.fields(value, [&](std::string_view name, JsonInput& field) {
    isCloudEvent = isCloudEvent || name == "specversion";
    if (name == "source") source = field.text();
    readEnvelopeField(reader, name, field, *incoming.message);
  });
  incoming.problem = std::move(reader.problem);
  if (isCloudEvent) scopeIdToSource(incoming, source);
  return incoming;
}

Incoming readMessage(JsonInput& value) {
  Incoming incoming = readEnvelope(value);
  const Message& message = *incoming.message;
  if (incoming.problem || !message.replyTo.empty()) return incoming;
  if (message.error) {
    incoming.problem = {"invalid_message", "`error` needs `replyTo`, the id of the call that failed"};
  } else if (message.type.empty()) {
    incoming.problem = {"invalid_message", "`type` is missing: it names the message"};
  }
  return incoming;
}

Incoming readResult(JsonInput& value) {
  Incoming incoming = readEnvelope(value);
  incoming.message->replyTo.swap(incoming.message->id);
  incoming.message->id.clear();
  if (value.kind() != JsonKind::object || (!incoming.problem && incoming.message->replyTo.empty())) {
    incoming.problem = {"invalid_message", "a result must be an object with the `id` of the work that it answers"};
  }
  return incoming;
}

void readLines(JsonBody& json, std::vector<Incoming>& items) {
  const std::function<void(JsonInput&)> add = [&](JsonInput& value) {
    FieldReader::appendWithinLimit(items, readMessage(value));
  };
  json.forEachLine([&](std::string_view line) {
    if (!json.read(line, add)) FieldReader::appendWithinLimit(items, {.problem = notAnEnvelope()});
  });
}

/// Reads a body that is one object, and refuses it for any field that does not fit.
void readObject(std::string& body, FieldReader& reader, const auto& visit) {
  JsonBody json{body};
  bool isObject = false;
  json.read(json.content(), [&](JsonInput& root) {
    isObject = root.kind() == JsonKind::object;
    if (isObject) reader.fields(root, visit);
  });
  if (!isObject) throw Refused{{"invalid_request", "the body must be a JSON object"}};
  if (reader.problem) throw Refused{*reader.problem};
}

}  // namespace

void refuseFullBatch(std::size_t count) {
  if (count < longestBatch) return;
  throw Refused{{"batch_too_long", fmt::format("a request holds at most {} items; send several", longestBatch)}};
}

Duration durationOf(std::string_view field, std::string_view text, const char* code) {
  const std::optional<Duration> duration = text == "0" ? Duration{} : parseDuration(text);
  if (duration && *duration >= Duration{}) return *duration;
  throw Refused{{code, fmt::format(R"(`{}` must be a duration with a unit, such as "20s" or "500ms")", field)}};
}

MessagesBody readMessages(std::string& body, bool declaredAsLines) {
  JsonBody json{body};
  const bool isArray = json.content().starts_with('[');
  MessagesBody messages{.isBatch = isArray || declaredAsLines || json.looksLikeLines()};
  if (messages.isBatch && !isArray) {
    readLines(json, messages.items);
    return messages;
  }
  const auto add = [&](JsonInput& value) { FieldReader::appendWithinLimit(messages.items, readMessage(value)); };
  if (!json.read(json.content(), [&](JsonInput& root) { isArray ? root.items(add) : add(root); })) {
    throw Refused{notAnEnvelope()};
  }
  return messages;
}

WorkBody readWork(std::string& body) {
  WorkBody work{.request = {.max = usualWork, .lease = usualLease}};
  WorkRequest& request = work.request;
  FieldReader reader{"invalid_request"};
  bool asksAnything = false;
  readObject(body, reader, [&](std::string_view name, JsonInput& value) {
    asksAnything = asksAnything || name == "services" || name == "results" || name == "extend";
    if (name == "services") {
      reader.strings("services", value, request.services);
    } else if (name == "extend") {
      reader.strings("extend", value, work.extend);
    } else if (name == "max") {
      request.max = std::min(reader.whole<std::size_t>("max", value), mostWork);
    } else if (name == "wait") {
      request.wait = std::min(durationOf("wait", value.text(), "invalid_request"), longestPoll);
    } else if (name == "lease") {
      request.lease = durationOf("lease", value.text(), "invalid_request");
      reader.expect(request.lease > Duration{} && request.lease <= longestLease, "lease", "over 0s and at most 24h");
    } else if (name == "results" && reader.expect(value.kind() == JsonKind::array, "results", "an array")) {
      value.items([&](JsonInput& item) { FieldReader::appendWithinLimit(work.results, readResult(item)); });
    }
  });
  if (!asksAnything) throw Refused{{"invalid_request", "`services` is missing: it lists whose work to take"}};
  return work;
}

Incoming readReply(std::string& body) {
  JsonBody json{body};
  Incoming reply{.problem =
                     Problem{"invalid_message", R"(it must be empty, or JSON such as {"type": ..., "data": {...}})"}};
  if (json.content().starts_with('{')) json.read(json.content(), [&](JsonInput& root) { reply = readEnvelope(root); });
  return reply;
}

// A misspelt `dryRun` or filter must not migrate everything, so unknown fields are refused.
MigrationBody readMigration(std::string& body) {
  MigrationBody read;
  FieldReader reader{"invalid_request"};
  readObject(body, reader, [&](std::string_view name, JsonInput& value) {
    if (name == "to") {
      read.order.to = reader.whole<std::uint32_t>("to", value);
    } else if (name == "dryrun") {
      read.order.dryRun = reader.boolean("dryRun", value);
    } else if (name == "key") {
      read.order.key = reader.text("key", value);
      reader.expect(!read.order.key.empty(), "key", "the key of an instance");
    } else if (name == "from" || name == "state" || name == "status" || name == "only" || name == "olderthan") {
      read.conditions.emplace_back(name == "from"        ? "version"
                                   : name == "olderthan" ? "olderThan"
                                                         : name,
                                   reader.text(name, value));
    } else if (reader.expect(name == "where", name,
                             "left out: there are to, dryRun, from, state, status, only, olderThan, key and where") &&
               reader.expect(value.kind() == JsonKind::object, "where", "an object")) {
      value.members([&](std::string_view field, JsonInput& content) {
        FieldReader::appendWithinLimit(read.conditions, {fmt::format("data.{}", field), std::string{content.text()}});
      });
    }
  });
  if (read.order.to == 0) throw Refused{{"invalid_request", "`to` must be the version to migrate to"}};
  return read;
}

Repair readRepair(std::string& body) {
  Repair repair;
  std::string action;
  FieldReader reader{"invalid_request"};
  readObject(body, reader, [&](std::string_view name, JsonInput& value) {
    if (name == "action") action = foldName(reader.text("action", value));
    if (name == "state") repair.state = reader.text("state", value);
    if (name == "reason") repair.reason = reader.text("reason", value);
    if (name == "dryrun") repair.dryRun = reader.boolean("dryRun", value);
    if (name == "force" && reader.boolean("force", value)) repair.waive = Repair::Waive::AnswersAndHeldMessages;
    if (name == "revision") repair.revision = reader.whole<std::uint64_t>("revision", value);
    if (name == "data" && reader.expect(value.kind() == JsonKind::object, "data", "an object")) {
      value.members([&](std::string_view field, JsonInput& content) {
        FieldReader::appendWithinLimit(repair.fields, {std::string{field}, std::string{content.raw()}});
      });
    }
  });
  using enum Repair::Action;
  const auto position = std::ranges::find(repairActions, action) - repairActions.begin();
  repair.action = static_cast<Repair::Action>(position);
  reader.expect(position < std::ssize(repairActions), "action",
                fmt::format("one of {}", fmt::join(repairActions, ", ")));
  reader.expect(!repair.state.empty() || (repair.action != Move && repair.action != Compensate), "state",
                "the state to go to");
  reader.expect(!repair.fields.empty() || repair.action != Edit, "data", "an object with the fields to set");
  if (reader.problem) throw Refused{*reader.problem};
  checkReason(repair.reason, !repair.dryRun);
  return repair;
}

LetterOrder readLetterOrder(std::string& body) {
  LetterOrder order;
  if (withoutJsonSpace(body).empty()) return order;
  FieldReader reader{"invalid_request"};
  readObject(body, reader, [&](std::string_view name, JsonInput& value) {
    if (name == "reason") order.reason = reader.text("reason", value);
    if (name == "dryrun") order.dryRun = reader.boolean("dryRun", value);
    if (name == "data" && reader.expect(value.kind() == JsonKind::object, "data", "an object"))
      order.data = value.raw();
  });
  return order;
}

void checkReason(std::string_view reason, bool isRequired) {
  constexpr std::size_t longestReason = 2000;
  if (isRequired && withoutJsonSpace(reason).empty()) {
    throw Refused{{"invalid_request", "`reason` is missing: the audit trail keeps why this was done"}};
  }
  if (reason.size() > longestReason || !isUtf8(reason)) {
    throw Refused{{"invalid_request", fmt::format("`reason` must be UTF-8 text of at most {} bytes", longestReason)}};
  }
}

}  // namespace skald::server
