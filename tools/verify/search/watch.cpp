#include "tools/verify/search/watch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/core/step/transaction.hpp"
#include "runtime/core/value_text.hpp"

namespace skald::verify {
namespace {

template <class Fits>
const CallRecord* firstCall(const Instance& instance, Fits fits) {
  for (const auto& [number, call] : instance.calls) {
    if (fits(number, call)) return &call;
  }
  return nullptr;
}

/// Whether an undo of the call is out, or has failed and is a dead letter that an operator can replay.
bool hasUndoUnderWay(const Instance& instance, Number undone) {
  return firstCall(instance, [&](Number /*number*/, const CallRecord& call) {
           return call.role == CallRole::Undo && call.partner == undone;
         }) != nullptr;
}

bool isRejectedOnPurpose(const Subject& subject, const Message& message) {
  const Program& program = subject.program();
  return std::ranges::any_of(subject.instance->active, [&](const ActiveState& frame) {
    return std::ranges::any_of(program.states[frame.state].items, [&](const Item& item) {
      return item.kind == ItemKind::Reject && std::ranges::any_of(item.messages, [&](MessageId type) {
               return program.messages[type].wireName == message.type;
             });
    });
  });
}

void inspectLetter(const Buried& letter, std::span<const Subject> subjects, std::vector<Finding>& findings) {
  if (letter.problem.code == "step_failed") {
    findings.push_back({model::Flaw::FailedStep, letter.problem.message});
    return;
  }
  const Message& message = *letter.message;
  const bool isSagasEvent = !message.saga.empty() && message.attempt == 0 && message.replyTo.empty();
  if (!isSagasEvent || letter.problem.code != "illegal_transition") return;
  for (const Subject& subject : subjects) {
    if (*subject.address != letter.address || !isLive(subject.instance->status())) continue;
    if (isRejectedOnPurpose(subject, message)) continue;
    findings.push_back({model::Flaw::LostMessage,
                        fmt::format("{}, and {} will not publish it again", letter.problem.message, message.saga)});
  }
}

void inspectCallers(const Subject& subject, std::vector<Finding>& findings) {
  for (const auto& entry : subject.instance->markers.log()) {
    const Marker marker = Markers::markerIn(entry);
    // A command that was applied is answered with an error only when the saga ends without a reply.
    if (marker.outcome != Outcome::Applied || marker.undone || !marker.response || !marker.response->error) continue;
    findings.push_back({model::Flaw::UnansweredCaller, *marker.response->error});
  }
}

}  // namespace

std::string Subject::name() const {
  return fmt::format("{}({})", address->saga, sourceText(program(), program().keyType, instance->key));
}

std::string Subject::show(const CallRecord& call) const {
  const Program& made = programOf(call);
  return sourceText(made, made.messages[call.command].shape, call.request);
}

std::optional<Sender> senderOfId(std::string_view id) {
  const std::optional<Uuid> uuid = Uuid::parse(id);
  return uuid ? senderOf(*uuid) : std::nullopt;
}

unsigned Watch::memoryOf(Sender call) const {
  const auto mark = std::ranges::find(marks_, call, &Mark::call);
  return mark == marks_.end() ? 0 : mark->memory;
}

void Watch::remember(Sender call, Memory memory) {
  const auto mark = std::ranges::find(marks_, call, &Mark::call);
  (mark != marks_.end() ? *mark : marks_.emplace_back(Mark{call})).memory |= memory;
}

void Watch::noteSent(const Message& message) {
  if (const auto call = senderOfId(message.undoes)) remember(*call, UndoSent);
}

void Watch::observeCalls(const Subject& subject) {
  const Instance& instance = *subject.instance;
  for (const auto& entry : instance.calls) {
    const CallRecord& call = entry.value;
    const bool neverUndone = !call.undoOwed && (call.undo == UndoState::Registered || call.undo == UndoState::None);
    if (!isInDoubt(call) || !neverUndone || entry.key < instance.firstOfRun) continue;
    if (!subject.programOf(call).sites[call.site].undo) continue;
    const std::string& command = subject.programOf(call).messages[call.command].wireName;
    const auto repeatsIt = [&](Number number, const CallRecord& later) {
      return number > entry.key && later.role == CallRole::Call && later.open &&
             subject.programOf(later).messages[later.command].wireName == command;
    };
    if (instance.stateKind == StateKind::Manual) remember({instance.serial, entry.key}, Reviewed);
    if (firstCall(instance, repeatsIt) != nullptr) remember({instance.serial, entry.key}, Repeated);
  }
}

std::optional<Watch::Parent> Watch::undoingParentOf(const Subject& child, std::span<const Subject> subjects) const {
  const auto call = marks_.empty() ? std::nullopt : senderOfId(child.instance->startId);
  if (!call || (memoryOf(*call) & UndoSent) == 0) return std::nullopt;
  for (const Subject& parent : subjects) {
    if (parent.instance->serial == call->serial && !hasUndoUnderWay(*parent.instance, call->number)) {
      return Parent{&parent, *call};
    }
  }
  return std::nullopt;
}

void Watch::observe(std::span<const Subject> subjects) {
  for (const Subject& subject : subjects) {
    observeCalls(subject);
    if (subject.instance->status() != Status::Running) continue;
    if (const auto parent = undoingParentOf(subject, subjects)) remember(parent->call, Outlived);
  }
}

void Watch::inspectCalls(const Subject& subject, std::vector<Finding>& findings) const {
  const Instance& instance = *subject.instance;
  const Status status = instance.status();
  if (status != Status::Failed && marks_.empty()) return;
  for (const auto& [number, call] : instance.calls) {
    const bool registered = call.undo == UndoState::Registered;
    if (status == Status::Failed && registered && !hasUndoUnderWay(instance, number)) {
      findings.push_back(
          {model::Flaw::LeftoverEffect, fmt::format("{} ends in {}, and {} is neither undone nor committed",
                                                    subject.name(), subject.stateName(), subject.show(call))});
    }
    const bool stays = registered ? status == Status::Succeeded : call.undo == UndoState::None && !call.undoOwed;
    if (stays && isInDoubt(call) && (memoryOf({instance.serial, number}) & (Repeated | Reviewed)) == Repeated) {
      findings.push_back({model::Flaw::RepeatedEffect,
                          fmt::format("{} may have taken effect unanswered, {} has called it again, and nothing will "
                                      "undo the first",
                                      subject.show(call), subject.name())});
    }
  }
}

void Watch::inspectChild(const Subject& child, std::span<const Subject> subjects,
                         std::vector<Finding>& findings) const {
  const auto parent = undoingParentOf(child, subjects);
  if (!parent || parent->subject->instance->status() != Status::Failed) return;
  const CallRecord* kept =
      firstCall(*child.instance, [](Number, const CallRecord& call) { return call.undo == UndoState::Registered; });
  if (kept == nullptr && (memoryOf(parent->call) & Outlived) == 0) return;
  findings.push_back(
      {model::Flaw::LeftoverEffect,
       fmt::format("{} ends in {}, while {} acknowledged its undo and yet ends in {}{}", parent->subject->name(),
                   parent->subject->stateName(), child.name(), child.stateName(),
                   kept == nullptr ? "" : fmt::format(" with {} in place", child.show(*kept)))});
}

std::vector<Finding> Watch::inspect(std::span<const Subject> subjects, std::span<const Buried> letters) const {
  std::vector<Finding> findings;
  for (const Buried& letter : letters) inspectLetter(letter, subjects, findings);
  for (const Subject& subject : subjects) {
    const Instance& instance = *subject.instance;
    if (instance.trouble && instance.trouble->code != stepping::trouble::undo) {
      findings.push_back({model::Flaw::FailedStep, instance.trouble->message});
    }
    inspectCalls(subject, findings);
    if (isFinished(instance.status())) inspectCallers(subject, findings);
    if (instance.status() == Status::Succeeded) inspectChild(subject, subjects, findings);
  }
  return findings;
}

}  // namespace skald::verify
