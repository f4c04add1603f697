#include "runtime/engine/effects.hpp"

#include <fmt/compile.h>

#include "runtime/core/failure.hpp"
#include "runtime/core/json.hpp"
#include "runtime/core/mix.hpp"
#include "runtime/engine/lookups.hpp"

namespace skald {
namespace {

/// The trace id in a W3C `traceparent`, or nothing if it has another form.
std::string_view traceIdIn(std::string_view traceparent) {
  constexpr std::size_t length = 55;
  const std::string_view id = traceparent.size() == length ? traceparent.substr(3, 32) : std::string_view{};
  return id.find_first_not_of("0123456789abcdef") == std::string_view::npos ? id : std::string_view{};
}

/// A message that is refused again at the same place keeps its dead letter's id.
std::string deadLetterIdOf(const Address& address, const Message& message) {
  Uuid id{};
  for (const std::string* part : {&address.saga, &address.key, &message.type, &message.id}) {
    const std::uint64_t digest = Value::string(*part).digest();
    id = {mix(id.high, digest), mix(id.low ^ digest, id.high)};
  }
  return Uuid::derive(id.high, id.low).text();
}

class EffectRecorder {
 public:
  EffectRecorder(Workspace& workspace, Row& row) : workspace_{workspace}, row_{row}, instance_{row.instance} {}

  void operator()(effect::Dispatch& dispatch) {
    const MessageType& type = dispatch.program->messages[dispatch.command];
    if (auto command = commandOf(dispatch)) enqueue(type.service, dispatch.number, std::move(command));
  }

  void operator()(effect::Withdraw& withdraw) {
    workspace_.batch.write(
        OutboxRow{{withdraw.command->service, withdraw.queuedAt, instance_.serial, withdraw.number}});
  }

  void operator()(effect::Publish& event) {
    if (auto message = encode(*event.program, event.event, event.data, event.number, event.cause.get())) {
      publish(event.number, std::move(message));
    }
  }

  void operator()(effect::Respond& respond) {
    const Response& response = respond.response;
    if (respond.number != 0) {
      auto answer = outgoing(response.type, respond.number, nullptr);
      answer->causationId = answer->replyTo = respond.requestId;
      if (!response.type.empty()) answer->data = response.data;
      if (response.error) answer->error = CallError{*response.error};
      enqueue({}, respond.number, std::move(answer));
    }
    workspace_.batch.notify(
        notice::Responded{instance_.serial, std::move(respond.requestId), std::move(respond.response)});
  }

  void operator()(effect::Fault& fault) {
    const MessageType& type = fault.command.program->messages[fault.command.command];
    auto command = fault.command.request.isNone() ? outgoing(type.wireName, fault.command.number, nullptr)
                                                  : commandOf(fault.command);
    if (!command) return;
    auto event = outgoing("Fault", fault.number, command.get());
    event->data.clear();
    using Member = std::pair<std::string_view, std::string_view>;
    for (const auto& [prefix, text] :
         {Member{"{\"command\":", type.name}, Member{",\"id\":", command->id}, Member{",\"saga\":", row_.address.saga},
          Member{",\"key\":", row_.address.key}, Member{",\"error\":", fault.problem.message}}) {
      appendJsonString(event->data += prefix, text);
    }
    event->data += '}';
    publish(fault.number, std::move(event));
    const std::size_t weight = command->weight();
    std::string id = deadLetterIdOf(row_.address, *command);
    workspace_.batch.write(std::make_unique<DeadLetter>(
                               DeadLetter{std::move(id), DeadLetter::Kind::Command, row_.address, std::move(*command),
                                          std::move(fault.problem), workspace_.now, std::move(fault.attempts)}),
                           weight);
  }

  void operator()(effect::Bury& letter) {
    Address address = isWaitingRoom(row_.address) ? Address{std::string{sagaOf(row_.address)}} : row_.address;
    bury(workspace_, std::move(address), *letter.message, std::move(letter.problem));
  }

  void operator()(effect::Audit& audit) {
    static const Message system{.actor = "system"};
    const Message& cause = audit.cause ? *audit.cause : system;
    const std::string_view causeTrace = traceIdIn(cause.traceparent);
    row_.audit.push_back({.revision = audit.revision,
                          .from = std::string{audit.from},
                          .to = std::string{audit.to},
                          .status = audit.status,
                          .outcome = audit.outcome,
                          .message = audit.label.empty() ? cause.type : std::string{audit.label},
                          .messageId = cause.id,
                          .actor = cause.actor,
                          .time = workspace_.now,
                          .reason = std::move(audit.reason),
                          .traceId = causeTrace.empty() ? traceId() : std::string{causeTrace}});
  }

  void operator()(effect::Breach& breach) { workspace_.batch.notify(notice::Breached{row_.address, breach}); }
  void operator()(effect::Reached& reached) { workspace_.batch.notify(reached); }

 private:
  /// A run continues the trace of the message that started it, or has one of its own.
  const std::string& traceId() {
    if (traceId_.empty()) traceId_ = traceIdIn(instance_.traceparent);
    if (traceId_.empty()) {
      const std::uint64_t bits = mix(mix(instance_.seed, UINT64_MAX - 1), instance_.run);
      traceId_ = fmt::format(FMT_COMPILE("{:016x}{:016x}"), bits, mix(instance_.seed, bits));
    }
    return traceId_;
  }

  std::shared_ptr<Message> outgoing(std::string_view type, Number number, const Message* cause) {
    auto message = std::make_shared<Message>();
    const Uuid id = instance_.idOf(number);
    message->type = type;
    message->id = id.text();
    message->saga = message->actor = sagaOf(row_.address);
    message->key = row_.address.key;
    message->time = workspace_.now;
    message->conversationId = instance_.conversationId;
    message->traceparent = fmt::format(FMT_COMPILE("00-{}-{:016x}-01"), traceId(), mix(id.high, id.low));
    if (cause != nullptr) message->causationId = cause->id;
    return message;
  }

  /// Null if the value is not of its type, which only damaged bytecode can bring about.
  std::shared_ptr<Message> encode(const Program& program, MessageId type, const Value& data, Number number,
                                  const Message* cause) {
    auto message = outgoing(program.messages[type].wireName, number, cause);
    try {
      message->data.clear();
      appendJson(message->data, program, program.messages[type].shape, data);
      return message;
    } catch (const Failure& failure) {
      message->data = "{}";
      bury(workspace_, row_.address, *message, {"invalid_program", failure.what()});
      return nullptr;
    }
  }

  std::shared_ptr<Message> commandOf(const effect::Dispatch& dispatch) {
    auto command = encode(*dispatch.program, dispatch.command, dispatch.request, dispatch.number, dispatch.cause.get());
    if (!command) return nullptr;
    command->attempt = dispatch.attempt;
    if (dispatch.undoes != 0) command->undoes = instance_.idOf(dispatch.undoes).text();
    command->undoesType = dispatch.undoesType;
    return command;
  }

  void enqueue(const std::string& queue, Number number, MessagePointer message) {
    const std::size_t weight = message->weight();
    workspace_.batch.write(OutboxRow{{queue, workspace_.now, instance_.serial, number}, std::move(message)}, weight);
  }

  void publish(Number number, MessagePointer event) {
    if (workspace_.catalog->hears(event->type)) enqueue({}, number, event);
    const std::size_t weight = event->weight();
    workspace_.batch.write(std::move(event), weight);
  }

  Workspace& workspace_;
  Row& row_;
  const Instance& instance_;
  std::string traceId_;
};

}  // namespace

void recordEffects(Workspace& workspace, const RowPointer& row, Decision& decision) {
  workspace.batch.use(row);
  row->changed = row->changed || decision.changed;
  EffectRecorder recorder{workspace, *row};
  for (Effect& effect : decision.effects) std::visit(recorder, effect);
  decision.effects.clear();
}

void bury(Workspace& workspace, Address address, const Message& message, Problem problem) {
  std::string id = deadLetterIdOf(address, message);
  workspace.batch.write(
      std::make_unique<DeadLetter>(DeadLetter{std::move(id), DeadLetter::Kind::Incoming, std::move(address), message,
                                              std::move(problem), workspace.now}),
      message.weight());
}

}  // namespace skald
