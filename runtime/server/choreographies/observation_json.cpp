#include "runtime/server/choreographies/observation_json.hpp"

#include <fmt/format.h>

#include <charconv>
#include <optional>

#include "runtime/core/json.hpp"
#include "runtime/core/trace.hpp"
#include "runtime/core/unicode.hpp"
#include "runtime/server/json/json_input.hpp"

namespace skald::server {
namespace {

using choreography::Attempt;
using choreography::Trail;

[[noreturn]] void refuseTooManyObservations() {
  throw Refused{{"batch_too_long", fmt::format("a request may hold {} observations, counting what they emitted; send "
                                               "several",
                                               mostObservations)}};
}

/// Reads on after a mistake, so that the rest of the body is still read in order.
class ObservationReader {
 public:
  /// The message that was sent or handled, then those that were emitted.
  Result<std::vector<Trail>> read(JsonInput& value) {
    if (value.kind() != JsonInput::Kind::object) return Problem{"invalid_observation", "it must be a JSON object"};
    forFields(value, [&](const std::string& field, JsonInput& inner) {
      if (!readMessageField(subject_, field, inner)) readHandlingField(field, inner);
    });
    demand(!outcome_.empty(), "is required: sent, handled, retrying or failed", "outcome");
    demand(!attempt_.application.empty(), "is required", "application");
    demandIdentity(subject_, "");
    outcome_ == "sent" ? finishSending() : finishHandling();
    if (problem_) return *problem_;
    emitted_.insert(emitted_.begin(), std::move(subject_));
    return std::move(emitted_);
  }

 private:
  void demand(bool holds, std::string_view complaint, std::string_view field = {}) {
    if (holds || problem_) return;
    problem_ = {"invalid_observation", fmt::format("`{}` {}", field.empty() ? field_ : field, complaint)};
  }

  void demandIdentity(const Trail& trail, const std::string& prefix) {
    demand(!trail.id.empty(), "is required", prefix + "messageId");
    demand(!trail.type.empty(), "is required", prefix + "messageType");
    demand(trail.cause != trail.id, "is the id of the message itself", prefix + "causeId");
  }

  void forFields(JsonInput& object, const std::function<void(const std::string&, JsonInput&)>& visit) {
    object.members([&](std::string_view name, JsonInput& value) {
      field_ = name;
      if (value.kind() != JsonInput::Kind::null) visit(foldName(name), value);
    });
  }

  std::string_view scalar(JsonInput& value) {
    const bool isScalar = value.kind() == JsonInput::Kind::string || value.kind() == JsonInput::Kind::number;
    demand(isScalar, "must be a string");
    return isScalar ? value.text() : "";
  }

  std::string name(JsonInput& value) {
    const std::string_view text = scalar(value);
    demand(choreography::isUsableName(text), "may have up to 256 bytes, and no control character");
    return std::string{text};
  }

  Instant time(JsonInput& value) {
    const std::optional<Instant> time = parseInstant(scalar(value));
    demand(time.has_value(), "must be a time with an offset, such as 2027-03-27T12:00:00Z");
    return time.value_or(never);
  }

  bool readMessageField(Trail& trail, const std::string& field, JsonInput& value) {
    if (field == "messageid") {
      trail.id = name(value);
    } else if (field == "messagetype") {
      trail.type = name(value);
    } else if (field == "causeid" || field == "causationid") {
      trail.cause = name(value);
    } else if (field == "key") {
      trail.key = name(value);
    } else if (field == "sentat") {
      trail.sentAt = time(value);
    } else if (field == "traceid") {
      trail.trace = lowerCase(name(value));
    } else if (field == "traceparent") {
      if (const auto parent = TraceParent::parse(scalar(value))) trail.trace = parent->trace.text();
    } else {
      return false;
    }
    return true;
  }

  void readHandlingField(const std::string& field, JsonInput& value) {
    if (field == "outcome") {
      outcome_ = foldName(scalar(value));
    } else if (field == "application") {
      attempt_.application = name(value);
    } else if (field == "consumer") {
      attempt_.consumer = name(value);
    } else if (field == "startedat") {
      attempt_.startedAt = time(value);
    } else if (field == "endedat") {
      attempt_.endedAt = time(value);
    } else if (field == "attempt") {
      const std::string_view text = scalar(value);
      const auto [end, error] = std::from_chars(text.begin(), text.end(), attempt_.number);
      demand(error == std::errc{} && end == text.end() && attempt_.number > 0, "must be a whole number, 1 or more");
    } else if (field == "error") {
      readError(value);
    } else if (field == "emitted") {
      readEmitted(value);
    }
  }

  void readError(JsonInput& value) {
    const auto cut = [&](JsonInput& text) { return firstCodePoints(scalar(text), choreography::longestErrorText); };
    if (value.kind() != JsonInput::Kind::object) {
      attempt_.errorText = cut(value);
      return;
    }
    forFields(value, [&](const std::string& field, JsonInput& inner) {
      if (field == "type") attempt_.errorType = cut(inner);
      if (field == "message") attempt_.errorText = cut(inner);
    });
  }

  void readEmitted(JsonInput& value) {
    constexpr std::string_view shape = "must be an array of objects with `messageId` and `messageType`";
    if (value.kind() != JsonInput::Kind::array) return demand(false, shape);
    value.items([&](JsonInput& item) {
      if (item.kind() != JsonInput::Kind::object) return demand(false, shape, "emitted");
      if (emitted_.size() == mostObservations) refuseTooManyObservations();
      Trail& trail = emitted_.emplace_back();
      forFields(item, [&](const std::string& field, JsonInput& inner) { readMessageField(trail, field, inner); });
    });
  }

  void finishSending() {
    demand(emitted_.empty(), "does not go with the outcome `sent`; give each message its `causeId`", "emitted");
    subject_.sender = attempt_.application;
    subject_.senderConsumer = attempt_.consumer;
  }

  void finishHandling() {
    using enum Attempt::Outcome;
    attempt_.outcome = outcome_ == "failed" ? Failed : outcome_ == "retrying" ? Retrying : Handled;
    demand(attempt_.outcome != Handled || outcome_ == "handled", "must be sent, handled, retrying or failed",
           "outcome");
    demand(attempt_.startedAt == never || attempt_.startedAt <= attempt_.endedAt, "is before `startedAt`", "endedAt");
    for (std::size_t index = 0; index < emitted_.size(); ++index) {
      Trail& trail = emitted_[index];
      trail.cause = subject_.id;
      trail.sender = attempt_.application;
      trail.senderConsumer = attempt_.consumer;
      if (trail.sentAt == never) trail.sentAt = attempt_.endedAt;
      demandIdentity(trail, fmt::format("emitted[{}].", index));
    }
    subject_.attempts.push_back(std::move(attempt_));
  }

  std::string_view field_;
  std::string outcome_;
  Trail subject_;
  Attempt attempt_;
  std::vector<Trail> emitted_;
  std::optional<Problem> problem_;
};

}  // namespace

ObservationsBody readObservations(std::string& body) {
  ObservationsBody read;
  const auto add = [&](Result<std::vector<Trail>> trails) {
    if (trails) {
      std::ranges::move(*trails, std::back_inserter(read.trails));
      ++read.accepted;
    } else {
      read.refused.emplace_back(read.accepted + read.refused.size(), trails.problem());
    }
    if (read.trails.size() + read.refused.size() > mostObservations) refuseTooManyObservations();
  };
  const auto addOne = [&](JsonInput& value) { add(ObservationReader{}.read(value)); };
  const Problem noObject{"invalid_observation", "an observation must be a JSON object"};

  JsonBody json{body};
  const bool isArray = json.content().starts_with('[');
  if (!isArray && json.looksLikeLines()) {
    json.forEachLine([&](std::string_view line) {
      if (!json.read(line, addOne)) add(noObject);
    });
    return read;
  }
  if (!json.read(json.content(), [&](JsonInput& root) { isArray ? root.items(addOne) : addOne(root); })) add(noObject);
  if (!isArray && !read.refused.empty()) throw Refused{read.refused.front().second};
  return read;
}

}  // namespace skald::server
