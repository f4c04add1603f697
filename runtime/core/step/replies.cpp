#include "runtime/core/step/replies.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/core/json.hpp"

namespace skald::stepping {
namespace {

std::optional<std::size_t> positionAmong(const Program& program, const std::vector<MessageId>& replies,
                                         std::string_view type, bool exact) {
  const std::string folded = exact ? std::string{} : foldName(type);
  for (std::size_t position = 0; position < replies.size(); ++position) {
    const MessageType& reply = program.messages[replies[position]];
    if (exact ? reply.wireName == type : foldName(reply.wireName) == folded || foldName(reply.name) == folded) {
      return position;
    }
  }
  return std::nullopt;
}

Problem wrongAnswer(const Program& program, const MessageType& command, std::string_view given) {
  std::vector<std::string_view> expected;
  if (command.returns.empty()) expected.emplace_back("a plain acknowledgement");
  for (const MessageId reply : command.returns) expected.emplace_back(program.messages[reply].wireName);
  for (const MessageId reply : command.rejects) expected.emplace_back(program.messages[reply].wireName);
  return {"invalid_answer",
          fmt::format("{} is answered by {}, not by {}", command.name, fmt::join(expected, " or "), clipped(given))};
}

Result<Reply> decodeReply(const Program& program, const MessageType& command, bool success, std::size_t position,
                          std::string_view json) {
  const MessageId type = (success ? command.returns : command.rejects)[position];
  auto payload = decodeJson(program, program.messages[type].shape, json);
  if (!payload) return payload.problem();
  return Reply{success,
               program.messages[type].wireName,
               type,
               *payload,
               std::move(*payload),
               Value::integer(static_cast<std::int64_t>(position))};
}

bool sharedFieldsAgree(const Type& replyShape, const Value& reply, const Type& commandShape, const Value& command) {
  for (std::size_t mine = 0; mine < replyShape.fields.size(); ++mine) {
    const auto theirs = std::ranges::find(commandShape.fields, replyShape.fields[mine].name, &Field::name);
    if (theirs == commandShape.fields.end()) continue;
    if (reply.field(mine) != command.field(static_cast<std::size_t>(theirs - commandShape.fields.begin())))
      return false;
  }
  return true;
}

Result<Reply> readReplyTo(const Program& program, const MessageType& command, CallRole role, const Message& message) {
  if (message.type.empty()) {
    if (command.returns.empty() || role != CallRole::Call) return Reply{.label = command.wireName};
    // With one way to succeed, the type goes without saying.
    if (command.returns.size() == 1) return decodeReply(program, command, true, 0, message.data);
    return wrongAnswer(program, command, "a plain acknowledgement");
  }
  for (const bool exact : {true, false}) {
    for (const bool success : {true, false}) {
      if (const auto position =
              positionAmong(program, success ? command.returns : command.rejects, message.type, exact)) {
        return decodeReply(program, command, success, *position, message.data);
      }
    }
  }
  return wrongAnswer(program, command, message.type);
}

}  // namespace

Result<Reply> readReply(const Turn& turn, const CallRecord& call, const Message& message) {
  const Program& maker = turn.programOf(call);
  Result<Reply> asMade = readReplyTo(maker, maker.messages[call.command], call.role, message);
  if (&maker == turn.program || call.role != CallRole::Call || !call.open) return asMade;

  // The instance has migrated since it made the call, and the service may follow either contract.
  Message named = message;
  if (asMade && asMade->type) named.type = asMade->label;
  const MessageType& command = turn.program->messages[*turn.ownMessage(maker, call.command)];
  Result<Reply> reply = readReplyTo(*turn.program, command, call.role, named);
  if (!reply) return reply;
  reply->result = asMade ? asMade->result : Value{};
  reply->position = asMade ? asMade->position : Value{};
  return reply;
}

bool answersACall(const Program& program, MessageId type) {
  const auto answers = [&](MessageId id) {
    const MessageType& command = program.messages[id];
    return std::ranges::count(command.returns, type) + std::ranges::count(command.rejects, type) > 0;
  };
  return std::ranges::any_of(program.sites, [&](const CallSite& site) {
    return answers(site.command) || (site.undo && answers(site.undo->command));
  });
}

std::vector<Number> callsFitting(const Turn& turn, const Program& readBy, MessageId type, const Value& payload) {
  const MessageType& reply = readBy.messages[type];
  std::vector<Number> unanswered;
  std::vector<Number> refused;
  for (const auto& [number, call] : turn.instance.calls) {
    if (call.succeeded || call.delivery == Delivery::Queued || call.request.kind() != Kind::Record) continue;
    const Program& program = turn.programOf(call);
    const MessageType& command = program.messages[call.command];
    const bool isSuccess = positionAmong(program, command.returns, reply.wireName, true).has_value();
    if (!isSuccess && (call.refused || !positionAmong(program, command.rejects, reply.wireName, true))) continue;
    if (!sharedFieldsAgree(readBy.types[reply.shape], payload, program.types[command.shape], call.request)) continue;
    std::vector<Number>& fitting = call.refused ? refused : unanswered;
    if (fitting.size() < 2) fitting.push_back(number);
    if (unanswered.size() == 2) break;
  }
  return unanswered.empty() ? refused : unanswered;
}

}  // namespace skald::stepping
