#include "tools/scenario/test_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/core/operations.hpp"
#include "tools/scenario/expect_instance.hpp"
#include "tools/scenario/text.hpp"

namespace skald::scenario {
namespace {

constexpr std::string_view testActor = "test";

template <class... Lines>
bool isLine(const model::TestStep& step) {
  return (std::holds_alternative<Lines>(step.node) || ...);
}

bool isExpectation(const model::TestStep& step) {
  return isLine<model::ExpectMessages, model::ExpectInstance, model::ExpectOutcome, model::ExpectNoFlaw>(step);
}

/// Whether one of the `expect` lines that come next is about the outcome.
bool outcomeIsExpected(std::span<const model::TestStep> following) {
  const auto end = std::ranges::find_if_not(following, isExpectation);
  return std::any_of(following.begin(), end, isLine<model::ExpectOutcome>);
}

Outcome outcomeFor(model::ExpectedOutcome outcome) {
  switch (outcome) {
    case model::ExpectedOutcome::Applied: return Outcome::Applied;
    case model::ExpectedOutcome::Duplicate: return Outcome::Duplicate;
    case model::ExpectedOutcome::Deferred: return Outcome::Deferred;
    case model::ExpectedOutcome::Ignored: return Outcome::Ignored;
    case model::ExpectedOutcome::Rejected: break;
  }
  return Outcome::Rejected;
}

Repair::Action actionFor(model::OperatorVerb verb) {
  switch (verb) {
    case model::OperatorVerb::Retry: return Repair::Action::Retry;
    case model::OperatorVerb::Skip: return Repair::Action::Skip;
    case model::OperatorVerb::Pause: return Repair::Action::Pause;
    case model::OperatorVerb::Resume: return Repair::Action::Resume;
    case model::OperatorVerb::Terminate: return Repair::Action::Terminate;
    case model::OperatorVerb::Goto: return Repair::Action::Move;
    case model::OperatorVerb::Compensate: return Repair::Action::Compensate;
    case model::OperatorVerb::Set: break;
  }
  return Repair::Action::Edit;
}

}  // namespace

std::optional<TestFailure> TestRun::run(const model::Test& test) {
  const auto flawLines = std::ranges::count_if(test.steps, isLine<model::ExpectNoFlaw>);
  if (flawLines > 0) flaws_.emplace(suite_, simulation_);
  lenient_ = flawLines > 0 && flawLines == std::ranges::count_if(test.steps, isExpectation);
  for (std::span remaining{test.steps}; !remaining.empty(); remaining = remaining.subspan(1)) {
    Mismatch mismatch;
    try {
      perform(remaining);
      continue;
    } catch (Mismatch& thrown) {
      mismatch = std::move(thrown);
    } catch (const std::runtime_error& error) {
      mismatch.message = error.what();
    }
    catchUp();
    const compiler::Span span = remaining.front().span;
    return TestFailure{locationOf(suite_.sources(), span), std::string{suite_.sources()[span.file].line(line_)},
                       std::move(mismatch.message), std::move(mismatch.details), timeline_.render(suite_)};
  }
  return std::nullopt;
}

void TestRun::perform(std::span<const model::TestStep> remaining) {
  const model::TestStep& current = remaining.front();
  line_ = suite_.sources()[current.span.file].lineOf(current.span.begin);
  if (!isExpectation(current)) timeline_.add(Timeline::Action{simulation_.now(), current.span});
  std::visit([this](const auto& line) { this->step(line); }, current.node);
  if (isExpectation(current)) return;

  const std::size_t firstNew = happeningsSeen_;
  catchUp();
  collectReplies();
  if (coverage_ != nullptr) coverage_->probe(suite_, simulation_, firstNew);
  if (flaws_) flaws_->catchUp();
  if (lenient_ || isLine<model::StartOnVersion, model::Advance, model::SetClock, model::Hold, model::Release>(current))
    return;
  if (verdict_->outcome == Outcome::Rejected && !outcomeIsExpected(remaining.subspan(1))) {
    verdict_->hints.emplace_back("if that is right, write `expect rejected` after this line");
    throw Mismatch{"this was rejected: " + verdict_->reason, verdict_->hints};
  }
}

void TestRun::catchUp() {
  for (; happeningsSeen_ < simulation_.timeline().size(); ++happeningsSeen_) {
    const Happening& happening = simulation_.timeline()[happeningsSeen_];
    timeline_.add(happening);
    if (const auto* sent = std::get_if<Happening::Sent>(&happening.what)) {
      if (!sent->message->type.empty()) sent_.add(sent->message);
      if (sent->message->attempt > 0 && sent->message->replyTo.empty()) calls_.add(sent->message);
    } else if (const auto* letter = std::get_if<DeadLetter>(&happening.what)) {
      buried_.add(std::make_shared<const Message>(letter->message));
      replayable_.push_back(*letter);
    }
  }
}

// A reply to a caller that is no saga is not sent anywhere: the instance keeps it for that caller.
void TestRun::collectReplies() {
  std::erase_if(openRequests_, [&](const OpenRequest& request) {
    const Result<InstanceView> view = simulation_.inspect(request.address);
    const std::optional<Marker> marker = view ? view->instance.markers.find(request.id) : std::nullopt;
    if (!marker || !marker->response) return false;
    Message reply{.type = marker->response->type, .data = marker->response->data, .replyTo = request.id};
    if (marker->response->error) reply.error = CallError{*marker->response->error};
    const auto shared = std::make_shared<const Message>(std::move(reply));
    timeline_.add(Happening{simulation_.now(), Happening::Sent{shared}});
    if (!shared->type.empty()) sent_.add(shared);
    return true;
  });
}

void TestRun::conclude(const Result<Receipt>& receipt) {
  if (!receipt && receipt.problem().code == "endless") throw Refused{receipt.problem()};
  if (receipt) {
    verdict_ = Verdict{receipt->outcome, receipt->error ? receipt->error->message : ""};
  } else {
    verdict_ = Verdict{Outcome::Rejected, receipt.problem().message};
  }
  if (verdict_->outcome != Outcome::Applied) timeline_.remark(std::string{nameOf(verdict_->outcome)});
}

void TestRun::deliver(Message message) {
  message.id = fmt::format("m-{}", ++messagesGiven_);
  lastMessage_ = message;
  const Catalog::Topic* topic = simulation_.engine().catalog()->topic(message.type);
  const bool isRequest = topic != nullptr && topic->kind == MessageKind::Command;
  const Result<Receipt> receipt = simulation_.deliver(std::move(message));
  conclude(receipt);
  if (isRequest && receipt && !receipt->instances.empty()) {
    openRequests_.push_back({lastMessage_->id, receipt->instances.front().address});
  }
}

std::string TestRun::describeCalls(const std::string& wireName) const {
  const std::string name = suite_.nameOf(wireName);
  if (calls_.ofType(wireName).empty()) return fmt::format("no {} has been sent", name);
  return fmt::format("every {} that was sent has been answered", name);
}

std::vector<std::string> TestRun::describeCalls(const MessagePattern& pattern) const {
  const std::vector<MessagePointer> commands = calls_.ofType(pattern.wireName());
  if (commands.empty() || !pattern.namesFields()) return {describeCalls(pattern.wireName())};
  std::vector<std::string> lines;
  for (const MessagePointer& command : std::span{commands}.last(std::min<std::size_t>(commands.size(), 3))) {
    lines.push_back("found " + suite_.show(*command));
    for (const std::string& difference : pattern.differences(*command)) lines.push_back("  where " + difference);
  }
  return lines;
}

void TestRun::step(const model::GivenMessage& line) {
  const Value record = value(line.value);
  Message message = suite_.encode(line.message, record);
  if (line.actor) message.actor = value(*line.actor).asText();
  const std::map<std::string, bool> commands = suite_.commandsAnsweredBy(line.message);
  const std::optional<MessagePattern> chosen = line.answers ? std::optional{pattern(*line.answers)} : std::nullopt;
  const bool isSuccess = std::ranges::any_of(commands, [](const auto& command) { return command.second; });
  // An event that is also an answer says by its fields what it is about.
  const bool isReply = suite_.model().messages[line.message].kind == model::MessageKind::Reply;
  const auto fits = [&](const Message& command) {
    if (chosen) return chosen->fits(command);
    return commands.contains(command.type) && (isReply || suite_.agree(line.message, record, command));
  };
  const CallBook::Query query{.fits = fits,
                              .answer = isSuccess ? CallBook::Answer::Success : CallBook::Answer::Rejection,
                              .answeredToo = chosen.has_value(),
                              .pick = line.answers ? line.answers->pick : std::nullopt};
  const std::optional<CallBook::Pick> call = calls_.pick(query, simulation_);
  if (!call && isReply && lenient_) return timeline_.remark("passed over");
  if (call) message.replyTo = call->command->id;
  deliver(std::move(message));
  if (call || (!chosen && !isReply)) return;

  timeline_.remark("no call waits for it");
  verdict_->reason = chosen ? "no call fits " + chosen->text() : "no call waits for this reply";
  if (!chosen) {
    for (const auto& [command, success] : commands) verdict_->hints.push_back(describeCalls(command));
    return;
  }
  verdict_->hints = describeCalls(*chosen);
  if (verdict_->outcome == Outcome::Applied) throw Mismatch{verdict_->reason, verdict_->hints};
}

void TestRun::step(const model::GivenResult& line) {
  const MessagePattern chosen = pattern(line.call);
  const bool toFail = line.result != model::CallResult::Ok;
  const auto fits = [&](const Message& command) { return chosen.fits(command); };
  const std::optional<CallBook::Pick> call = calls_.pick(
      {fits, toFail ? CallBook::Answer::Failure : CallBook::Answer::Success, chosen.namesFields(), line.call.pick},
      simulation_);
  if (!call && lenient_) return timeline_.remark("passed over");
  if (!call) throw Mismatch{fmt::format("there is no {} to answer", chosen.text()), describeCalls(chosen)};
  Message answer{.replyTo = call->command->id};
  if (toFail) {
    const bool transient = line.result == model::CallResult::Transient;
    answer.error = CallError{transient ? "transient failure" : "permanent failure", transient};
    answer.attempt = call->attempt;
  }
  deliver(std::move(answer));
}

void TestRun::step(const model::GivenAgain& /*line*/) {
  if (!lastMessage_) throw Mismatch{"no message has been given yet"};
  conclude(simulation_.deliver(*lastMessage_));
}

void TestRun::moveClock(const Value& time) { simulation_.advanceTo(time.asTimestamp()).value(); }

void TestRun::step(const model::Advance& line) {
  const Value duration = value(line.duration);
  if (duration.asDuration() < Duration::zero()) throw Mismatch{"`advance` only goes forward; `clock` sets any time"};
  moveClock(add(Value::timestamp(simulation_.now()), duration));
}

void TestRun::step(const model::SetClock& line) { moveClock(value(line.time)); }

void TestRun::step(const model::Operate& line) {
  const model::Saga& saga = suite_.model().sagas[line.instance.saga];
  Repair repair{.action = actionFor(line.verb), .actor = std::string{testActor}};
  if (line.target) repair.state = saga.states[*line.target].name;
  const WantedFields data{suite_, saga, line.data, simulation_.now()};
  for (const WantedFields::Field& field : data.fields()) {
    repair.fields.emplace_back(field.name, suite_.json(field.type, field.value));
  }
  conclude(simulation_.repair(addressOf(suite_, line.instance, simulation_.now()), std::move(repair)));
}

void TestRun::step(const model::Replay& line) {
  const MessagePattern chosen = pattern(line.pattern);
  const auto newest = std::find_if(replayable_.rbegin(), replayable_.rend(),
                                   [&](const DeadLetter& letter) { return chosen.fits(letter.message); });
  if (newest == replayable_.rend()) throw Mismatch{fmt::format("there is no dead letter {} to replay", chosen.text())};
  conclude(simulation_.replay(newest->id));
  if (verdict_->outcome != Outcome::Rejected) replayable_.erase(std::next(newest).base());
}

void TestRun::step(const model::StartOnVersion& line) {
  const model::Saga& saga = suite_.model().sagas[line.saga];
  simulation_.chooseVersion(saga.name, saga.version).value();
}

void TestRun::step(const model::MigrateInstances& line) {
  const model::Saga& saga = suite_.model().sagas[line.to];
  MigrationOrder order{.filter = {.saga = saga.name}, .to = saga.version, .actor = std::string{testActor}};
  if (line.key) order.key = addressOf(suite_, {line.to, *line.key}, simulation_.now()).key;
  const Result<MigrationReport> report = simulation_.migrate(std::move(order));
  if (flaws_ && (!report || report->failed > 0)) {
    flaws_->noteFailedMigration(report ? report->failures.front().problem : report.problem());
  }
  if (!report) return conclude(report.problem());
  if (report->failed > 0) return conclude(report->failures.front().problem);
  conclude(Receipt{.outcome = report->waiting > 0    ? Outcome::Deferred
                              : report->migrated > 0 ? Outcome::Applied
                                                     : Outcome::Ignored});
}

void TestRun::step(const model::ExpectMessages& line) {
  (line.deadLetters ? buried_ : sent_).expect(pattern(line.pattern), line.count, line_);
}

void TestRun::step(const model::ExpectInstance& line) { expectInstance(suite_, simulation_, line); }

void TestRun::step(const model::Hold& line) {
  transit_.hold(pattern(line.pattern), line.reply, line.pattern.pick.value_or(0));
}

void TestRun::step(const model::Release& /*line*/) {
  if (!transit_.release() && !lenient_) throw Mismatch{"no message is being held"};
}

void TestRun::step(const model::ExpectNoFlaw& line) {
  if (const std::optional<std::string> found = flaws_->find(line.flaw, transit_.held())) {
    throw Mismatch{
        fmt::format("expected no {}, but {}", model::flawNames.at(static_cast<std::size_t>(line.flaw)), *found)};
  }
}

void TestRun::step(const model::ExpectOutcome& line) {
  const Outcome wanted = outcomeFor(line.outcome);
  if (!verdict_) throw Mismatch{fmt::format("expected {}, but no message has been given yet", nameOf(wanted))};
  if (verdict_->outcome == wanted) return;
  const std::string_view found = verdict_->outcome == Outcome::Duplicate ? "a duplicate" : nameOf(verdict_->outcome);
  throw Mismatch{fmt::format("expected {}, but the last message was {}{}{}", nameOf(wanted), found,
                             verdict_->reason.empty() ? "" : ": ", verdict_->reason),
                 verdict_->hints};
}

}  // namespace skald::scenario
