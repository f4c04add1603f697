#include "runtime/engine/effects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "runtime/core/failure.hpp"
#include "runtime/core/mix.hpp"
#include "runtime/engine/envelopes.hpp"
#include "runtime/engine/lookups.hpp"
#include "runtime/engine/tracer.hpp"

namespace skald {
namespace {

class EffectRecorder {
 public:
  EffectRecorder(Workspace& workspace, Row& row) : workspace_{workspace}, row_{row}, instance_{row.instance} {}

  void record(Effects& effects) {
    const auto isAudit = [](const Effect& effect) { return std::holds_alternative<effect::Audit>(effect); };
    for (auto effect = effects.begin(); effect != effects.end();) {
      // A step's effects come before its audit record, but for some that follow the last one.
      const auto audit = std::find_if(effect, effects.end(), isAudit);
      if (audit != effects.end()) tracer_.enter(std::get<effect::Audit>(*audit));
      for (; effect != effects.end() && effect <= audit; ++effect) std::visit(*this, *effect);
    }
  }

  void operator()(effect::Dispatch& dispatch) {
    const MessageType& type = dispatch.program->messages[dispatch.command];
    auto command = commandOf(dispatch);
    if (!command) return;
    tracer_.send(*command, dispatch);
    enqueue(type.service, dispatch.number, std::move(command));
  }

  void operator()(effect::Withdraw& withdraw) {
    const CallRecord* call = instance_.calls.find(withdraw.number);
    workspace_.batch.write(
        OutboxRow{.key = {withdraw.command->service, withdraw.queuedAt, instance_.serial, withdraw.number},
                  .answered = call == nullptr || call->succeeded || call->refused || call->accepted});
    workspace_.batch.notify(withdraw);
  }

  void operator()(effect::Publish& event) {
    const MessageType& type = event.program->messages[event.event];
    if (auto message = guarded(type, event.number, [&] { return envelopes_.event(event); })) {
      publish(event.number, std::move(message));
    }
  }

  void operator()(effect::Respond& respond) {
    if (respond.number != 0) {
      auto answer = envelopes_.answer(respond);
      tracer_.sendFromStep(*answer, respond.number);
      enqueue(respond.returnAddress.empty() ? std::string{} : std::string{repliesQueue}, respond.number,
              std::move(answer));
    }
    workspace_.batch.notify(
        notice::Responded{instance_.serial, std::move(respond.requestId), std::move(respond.response)});
  }

  void operator()(effect::Fault& fault) {
    auto command = commandOf(fault.command);
    if (!command) return;
    tracer_.stamp(*command, fault.command.number, *fault.command.parent.origin);
    publish(fault.number, envelopes_.faultEvent(fault, *command));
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
    AuditRecord& record = row_.audit.emplace_back();
    record.revision = audit.revision;
    record.from += audit.from;
    record.to += audit.to;
    record.status = audit.status;
    record.outcome = audit.outcome;
    record.message += audit.label.empty() ? cause.type : audit.label;
    record.messageId += cause.id;
    record.actor += cause.actor;
    record.time = workspace_.now;
    if (!audit.reason.empty()) record.reason = std::move(audit.reason);
    record.trace = audit.parent.origin->trace;
    tracer_.recorded(audit, record);
    join(audit.parent.origin->trace);
    if (audit.run) workspace_.batch.notify(*audit.run);
  }

  void operator()(effect::Breach& breach) { workspace_.batch.notify(notice::Breached{row_.address, breach}); }
  void operator()(effect::Reached& reached) { workspace_.batch.notify(reached); }

 private:
  void join(TraceId trace) {
    if (trace == row_.lastJoinedTrace || isTraceOf(instance_.serial, instance_.seed, trace)) return;
    row_.joinedTraces.push_back(row_.lastJoinedTrace = trace);
  }

  /// Null if the value is not of its type.
  template <class Make>
  std::shared_ptr<Message> guarded(const MessageType& type, Number number, Make make) {
    try {
      return make();
    } catch (const Failure& failure) {
      bury(workspace_, row_.address, *envelopes_.blank(type.wireName, number, nullptr),
           {"invalid_program", failure.what()});
      return nullptr;
    }
  }

  std::shared_ptr<Message> commandOf(const effect::Dispatch& dispatch) {
    return guarded(dispatch.program->messages[dispatch.command], dispatch.number,
                   [&] { return envelopes_.command(dispatch); });
  }

  void enqueue(const std::string& queue, Number number, MessagePointer message) {
    const std::size_t weight = message->weight();
    workspace_.batch.write(OutboxRow{{queue, workspace_.now, instance_.serial, number}, std::move(message)}, weight);
  }

  void publish(Number number, std::shared_ptr<Message> event) {
    tracer_.sendFromStep(*event, number);
    if (workspace_.catalog->hears(event->type)) enqueue({}, number, event);
    const std::size_t weight = event->weight();
    workspace_.batch.write(MessagePointer{std::move(event)}, weight);
  }

  Workspace& workspace_;
  Row& row_;
  const Instance& instance_;
  Envelopes envelopes_{row_.address, instance_, workspace_.now};
  Tracer tracer_{workspace_, row_};
};

}  // namespace

std::string deadLetterIdOf(const Address& address, const Message& message) {
  Uuid id{};
  for (const std::string* part : {&address.saga, &address.key, &message.type, &message.id}) {
    const std::uint64_t digest = Value::string(*part).digest();
    id = {mix(id.high, digest), mix(id.low ^ digest, id.high)};
  }
  return Uuid::derive(id.high, id.low).text();
}

void recordEffects(Workspace& workspace, const RowPointer& row, Decision& decision) {
  workspace.batch.use(row);
  row->changed = row->changed || decision.changed;
  EffectRecorder{workspace, *row}.record(decision.effects);
  decision.effects.clear();
}

void buryEvent(Workspace& workspace, DeadLetter letter) {
  letter.kind = DeadLetter::Kind::Event;
  letter.id = deadLetterIdOf({{}, letter.subscriber}, letter.message);
  letter.address = {letter.message.saga, letter.message.key};
  letter.time = workspace.now;
  const std::size_t weight = letter.message.weight();
  workspace.batch.write(std::make_unique<DeadLetter>(std::move(letter)), weight);
}

void bury(Workspace& workspace, Address address, const Message& message, Problem problem) {
  std::string id = deadLetterIdOf(address, message);
  workspace.batch.write(
      std::make_unique<DeadLetter>(DeadLetter{std::move(id), DeadLetter::Kind::Incoming, std::move(address), message,
                                              std::move(problem), workspace.now}),
      message.weight());
}

void quarantine(Workspace& workspace, const Address& caller, const Message& message, const Problem& problem) {
  constexpr std::size_t largestQuarantined = 65'536;
  constexpr std::array<std::string_view, 4> codes{"invalid_data", "invalid_answer", "invalid_key", "unknown_type"};
  const bool isAnswer = !message.replyTo.empty();
  if (std::ranges::count(codes, problem.code) == 0 || (!isAnswer && message.data.size() > largestQuarantined)) return;
  // An answer stands for work that was done, so no other message may push it out. Its bound is one for each call.
  std::string id = isAnswer ? deadLetterIdOf(caller, {.id = message.replyTo}) : deadLetterIdOf({}, message);
  const auto kind = isAnswer ? DeadLetter::Kind::Incoming : DeadLetter::Kind::Quarantined;
  workspace.batch.write(
      std::make_unique<DeadLetter>(DeadLetter{std::move(id), kind, caller, message, problem, workspace.now}),
      message.weight());
}

Note noteOn(const DeadLetter& letter, std::string_view action, const Operator& by) {
  const std::string_view type = letter.message.type.empty() ? std::string_view{"answer"} : letter.message.type;
  return {letter.address,
          {.status = Status::Absent,
           .outcome = Outcome::Ignored,
           .message = fmt::format("operator {} {}", action, type),
           .messageId = letter.message.id,
           .actor = by.actor,
           .reason = by.reason,
           .isNote = true}};
}

void writeNote(Workspace& workspace, Note note) {
  note.record.time = workspace.now;
  workspace.batch.write(std::make_unique<Note>(std::move(note)));
}

}  // namespace skald
