#include "tools/verify/report/story.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "runtime/core/value_text.hpp"
#include "tools/scenario/text.hpp"

namespace skald::verify {
namespace {

constexpr std::size_t mostConsequences = 12;

std::string literal(const Program& program, MessageId type, const Value& payload) {
  return sourceText(program, program.messages[type].shape, payload);
}

std::string_view helpFor(model::Flaw flaw) {
  switch (flaw) {
    case model::Flaw::FailedStep:
      return "if one of these inputs cannot occur, say so with `assume`; if it should be refused, `reject` it";
    case model::Flaw::RepeatedEffect: return "`compensate pending` undoes a call that timed out, before the next try";
    case model::Flaw::UnansweredCaller: return "`reply` on every way to a final state";
    case model::Flaw::LostMessage: return "`defer` it for a later state, or say `ignore` or `reject`";
    case model::Flaw::DeadEnd: return "no message, answer or timer leads from there to a final state";
    case model::Flaw::LeftoverEffect: break;
  }
  return "`compensate` on the way to the failure, or `commit` to keep the effect";
}

class Teller final : public Chronicle {
 public:
  explicit Teller(const System& system) : system_{system} {}

  void tell(const Move& move) {
    carriedInMove_.clear();
    const std::size_t firstLine = lines.size();
    story.emplace_back();
    describe(move);
    Sightings unused;
    holdLine_.clear();
    world_ = play(system_, world_, move, unused, this).world;
    if (!holdLine_.empty()) lines.insert(lines.begin() + static_cast<std::ptrdiff_t>(firstLine), holdLine_);
    std::vector<std::string>& consequences = story.back().consequences;
    if (consequences.size() <= mostConsequences) return;
    consequences.erase(consequences.begin() + mostConsequences / 2, consequences.end() - mostConsequences / 2);
    consequences.insert(consequences.begin() + mostConsequences / 2, "...");
  }

  void stepped(const Subject& subject, const Decision& decision) override {
    std::vector<std::string> actions;
    for (const Effect& effect : decision.effects) {
      if (const auto* dispatch = std::get_if<effect::Dispatch>(&effect)) {
        const std::string& name = dispatch->program->messages[dispatch->command].name;
        if (dispatch->attempt == 1) sent_.push_back({{subject.instance->serial, dispatch->number}, name});
        actions.push_back(fmt::format("{} {}", dispatch->undoes != 0 ? "undoes with" : "sends", name));
      } else if (const auto* event = std::get_if<effect::Publish>(&effect)) {
        actions.push_back("publishes " + event->program->messages[event->event].name);
      } else if (const auto* respond = std::get_if<effect::Respond>(&effect);
                 respond && !respond->response.type.empty()) {
        actions.push_back("replies " + nameOf(respond->response.type));
      } else if (const auto* audit = std::get_if<effect::Audit>(&effect)) {
        narrate(subject, *audit, std::exchange(actions, {}));
      }
    }
  }

  void carried(const Message& message, bool held) override {
    const bool isAnswer = !message.replyTo.empty();
    const std::string name = isAnswer ? commandWithId(message.replyTo) : nameOf(message.type);
    const std::string line = fmt::format("hold {}{}", isAnswer ? "reply " : "", name);
    const std::size_t earlier = carriedInMove_[line]++;
    if (!held) return;
    holdLine_ = earlier == 0 ? line : fmt::format("{}[{}]", line, earlier);
    heldName_ = isAnswer ? "the answer to " + name : name;
    story.back().consequences.push_back(heldName_ + " is held up on its way");
  }

  std::vector<Scene> story;
  std::vector<std::string> lines;

 private:
  struct Sent {
    Sender call;
    std::string command;
  };

  [[nodiscard]] std::string nameOf(const std::string& wireName) const {
    for (const Facts& facts : system_.facts()) {
      const auto found = std::ranges::find(facts.program->messages, wireName, &MessageType::wireName);
      if (found != facts.program->messages.end()) return found->name;
    }
    return wireName;
  }

  [[nodiscard]] std::string commandWithId(const std::string& id) const {
    return std::ranges::find(sent_, *senderOfId(id), &Sent::call)->command;
  }

  void narrate(const Subject& subject, const effect::Audit& audit, const std::vector<std::string>& actions) {
    std::string line = subject.address->saga;
    if (audit.outcome != Outcome::Applied) {
      line += fmt::format("{}: {} is {}{}", audit.to.empty() ? "" : fmt::format(" in {}", audit.to),
                          audit.cause && !audit.cause->type.empty() ? nameOf(audit.cause->type) : "the input",
                          audit.outcome == Outcome::Duplicate ? "a " : "", skald::nameOf(audit.outcome));
    } else if (audit.status == Status::Compensating || audit.status == Status::Stuck) {
      line += fmt::format(" is {}", skald::nameOf(audit.status));
    } else if (audit.from.empty()) {
      line += fmt::format(" starts in {}", audit.to);
    } else {
      line += fmt::format(" {} {}", audit.from == audit.to ? "is in" : "goes to", audit.to);
    }
    if (!actions.empty()) line += fmt::format(", {}", fmt::join(actions, ", "));
    const bool explains = audit.outcome != Outcome::Applied || audit.status == Status::Stuck || !audit.cause;
    if (explains && !audit.reason.empty()) line += fmt::format(" ({})", audit.reason);
    story.back().consequences.push_back(scenario::shortened(line));
  }

  void say(const std::string& input, std::string line) {
    story.back().input = scenario::shortened(input);
    lines.push_back(std::move(line));
  }

  void describe(const Move& move) {
    switch (move.kind) {
      case Move::Kind::Send: return say(messageOf(move) + " arrives", "given " + messageOf(move) + actorOf(move));
      case Move::Kind::Answer:
      case Move::Kind::Fail: return describeAnswer(move);
      case Move::Kind::Advance: {
        const std::string pause = formatDuration(move.until - world_.now);
        return say(pause + " go by", "advance " + pause);
      }
      case Move::Kind::Release: return say(heldName_ + " arrives at last", "release");
      case Move::Kind::Migrate: {
        const Subject& subject = world_.subjects[move.subject];
        const std::uint32_t version = subject.versions->programs.back()->version;
        return say(fmt::format("an operator migrates {} to version {}", subject.name(), version),
                   fmt::format("operator migrate {} to {}", subject.name(), version));
      }
      case Move::Kind::Retry:
        return say("an operator retries the undo", "operator retry " + world_.subjects[move.subject].name());
      case Move::Kind::Replay: {
        const Subject& subject = world_.subjects[move.subject];
        const std::string command = subject.show(*subject.instance->calls.find(move.call));
        return say("an operator replays " + command, "operator replay " + command);
      }
    }
  }

  static std::string messageOf(const Move& move) { return literal(*move.program, move.message, move.payload); }

  static std::string actorOf(const Move& move) {
    if (move.actor.isNone()) return {};
    return " as " + stringLiteral(move.actor.asText());
  }

  void describeAnswer(const Move& move) {
    const Subject& subject = world_.subjects[move.subject];
    const CallRecord& call = *subject.instance->calls.find(move.call);
    const Program& program = subject.programOf(call);
    const MessageType& command = program.messages[call.command];
    const auto self = std::ranges::find(sent_, Sender{subject.instance->serial, move.call}, &Sent::call);
    const bool hasNamesake = std::ranges::count(sent_, command.name, &Sent::command) > 1;
    const std::string which =
        hasNamesake
            ? fmt::format("{}[{}]", command.name, std::ranges::count(sent_.begin(), self, command.name, &Sent::command))
            : command.name;
    const std::string_view late = call.isBeingDelivered() ? "" : ", late,";
    if (move.kind == Move::Kind::Fail) return say(which + " fails for good", "given permanent " + which);
    if (move.payload.isNone())
      return say(fmt::format("{} is acknowledged{}", which, late.substr(0, 6)), "given ok " + which);
    const auto answers = [&](const MessageType& other) {
      return std::ranges::count(other.returns, move.message) + std::ranges::count(other.rejects, move.message) > 0;
    };
    const bool isAmbiguous = hasNamesake || std::ranges::count_if(program.messages, answers) > 1;
    say(fmt::format("{} is answered{} with {}", which, late, messageOf(move)),
        fmt::format("given {}{}{}", messageOf(move), isAmbiguous ? " for " + which : "", actorOf(move)));
  }

  const System& system_;
  World world_;
  std::vector<Sent> sent_;
  std::map<std::string, std::size_t> carriedInMove_;
  std::string holdLine_;
  std::string heldName_;
};

}  // namespace

std::string stringLiteral(std::string_view text) {
  Program types;
  const TypeId string = types.types.add({.kind = Kind::String});
  return sourceText(types, string, Value::string(text));
}

Violation tell(const System& system, const Counterexample& counterexample, const std::string& testName) {
  Teller teller{system};
  if (const Program* old = system.migratesFrom())
    teller.lines.push_back(fmt::format("start {} version {}", old->saga, old->version));
  for (const Move& move : counterexample.moves) teller.tell(move);
  const model::Flaw flaw = counterexample.finding.flaw;
  const std::string_view kind = model::flawNames.at(static_cast<std::size_t>(flaw));
  return {std::string{kind},
          counterexample.finding.message,
          std::string{helpFor(flaw)},
          std::move(teller.story),
          testName,
          fmt::format("test \"{}\" {{\n  {}\n  expect no {}\n}}\n", testName, fmt::join(teller.lines, "\n  "), kind)};
}

}  // namespace skald::verify
