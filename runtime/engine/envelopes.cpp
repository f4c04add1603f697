#include "runtime/engine/envelopes.hpp"

#include "runtime/core/json.hpp"
#include "runtime/engine/lookups.hpp"

namespace skald {

std::shared_ptr<Message> Envelopes::blank(std::string_view type, Number number, const Message* cause) {
  auto message = std::make_shared<Message>();
  const Uuid id = instance_.idOf(number);
  message->type = type;
  message->id = id.text();
  message->saga = message->actor = sagaOf(address_);
  message->key = address_.key;
  message->time = now_;
  message->conversationId = instance_.conversationId;
  if (cause != nullptr) message->causationId = cause->id;
  return message;
}

std::shared_ptr<Message> Envelopes::encode(const Program& program, MessageId type, const Value& data, Number number,
                                           const Message* cause) {
  auto message = blank(program.messages[type].wireName, number, cause);
  message->data.clear();
  appendJson(message->data, program, program.messages[type].shape, data);
  return message;
}

std::shared_ptr<Message> Envelopes::command(const effect::Dispatch& dispatch) {
  const Program& program = *dispatch.program;
  // An undo that could not be built has no request.
  if (dispatch.request.isNone()) return blank(program.messages[dispatch.command].wireName, dispatch.number, nullptr);
  auto message = encode(program, dispatch.command, dispatch.request, dispatch.number, dispatch.cause.get());
  message->attempt = dispatch.attempt;
  if (dispatch.undoes != 0) message->undoes = instance_.idOf(dispatch.undoes).text();
  message->undoesType = dispatch.undoesType;
  return message;
}

std::shared_ptr<Message> Envelopes::event(const effect::Publish& event) {
  return encode(*event.program, event.event, event.data, event.number, event.cause.get());
}

std::shared_ptr<Message> Envelopes::answer(const effect::Respond& respond) {
  const Response& response = respond.response;
  auto message = blank(response.type, respond.number, nullptr);
  message->causationId = message->replyTo = respond.requestId;
  message->returnAddress = respond.returnAddress;
  if (!response.type.empty()) message->data = response.data;
  if (response.error) message->error = CallError{*response.error};
  return message;
}

std::shared_ptr<Message> Envelopes::faultEvent(const effect::Fault& fault, const Message& command) {
  const MessageType& type = fault.command.program->messages[fault.command.command];
  auto message = blank("Fault", fault.number, &command);
  message->data.clear();
  using Member = std::pair<std::string_view, std::string_view>;
  for (const auto& [prefix, text] :
       {Member{"{\"command\":", type.name}, Member{",\"id\":", command.id}, Member{",\"saga\":", address_.saga},
        Member{",\"key\":", address_.key}, Member{",\"error\":", fault.problem.message}}) {
    appendJsonString(message->data += prefix, text);
  }
  message->data += '}';
  return message;
}

}  // namespace skald
