#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "runtime/core/migration/comparison.hpp"
#include "runtime/core/migration/conversion.hpp"

namespace skald {
namespace {

/// One direction in which a saga exchanges a message.
struct Exchanged {
  MessageId message;
  std::string party;  // who is at the other end
};
using Contracts = std::map<std::pair<std::string /*wire name*/, bool /*the saga sends it*/>, Exchanged>;

std::vector<MessageId> repliesOf(const MessageType& command) {
  std::vector<MessageId> replies = command.returns;
  replies.insert(replies.end(), command.rejects.begin(), command.rejects.end());
  return replies;
}

Contracts contractsOf(const Program& program) {
  Contracts contracts;
  const auto add = [&](MessageId message, bool sent, const std::string& party) {
    contracts.try_emplace({program.messages[message].wireName, sent}, Exchanged{message, party});
  };
  const auto addCommand = [&](MessageId command, bool sent, const std::string& party) {
    add(command, sent, party);
    for (const MessageId reply : repliesOf(program.messages[command])) add(reply, !sent, party);
  };
  const auto addCall = [&](MessageId command) { addCommand(command, true, program.messages[command].service); };
  for (const CallSite& site : program.sites) {
    addCall(site.command);
    if (site.undo) addCall(site.undo->command);
  }
  for (const Function& function : program.functions) {
    for (const Instruction& instruction : function.code) {
      if (instruction.op == Op::Send) addCall(MessageId{instruction.a});
      if (instruction.op == Op::Publish) add(MessageId{instruction.a}, true, "subscribers");
    }
  }
  for (const Route& route : program.routes) {
    addCommand(route.message, false,
               program.messages[route.message].kind == MessageKind::Command ? "callers" : "senders");
  }
  return contracts;
}

std::string describeFields(TypeIn before, TypeIn after) {
  std::vector<std::string> parts;
  for (const Field& field : after->fields) {
    const auto earlier = std::ranges::find(before->fields, field.wireName, &Field::wireName);
    const std::string& type = after.inner(field.type)->name;
    if (earlier == before->fields.end()) {
      parts.push_back(fmt::format("adds {}: {}", field.wireName, type));
    } else if (const std::string& was = before.inner(earlier->type)->name; was != type) {
      parts.push_back(fmt::format("{}: {} (was {})", field.wireName, type, was));
    } else if (const auto reason = misfit(before.inner(earlier->type), after.inner(field.type), Fit::Identical)) {
      parts.push_back(fmt::format("in {}, {}", field.wireName, *reason));
    }
  }
  for (const Field& field : before->fields) {
    if (std::ranges::count(after->fields, field.wireName, &Field::wireName) == 0)
      parts.push_back("removes " + field.wireName);
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string describeAnswers(const Program& program, const MessageType& command) {
  std::set<std::string> answers;
  if (command.returns.empty()) answers.insert("is acknowledged");
  for (const MessageId reply : command.returns) answers.insert("returns " + program.messages[reply].wireName);
  for (const MessageId reply : command.rejects) answers.insert("rejects " + program.messages[reply].wireName);
  return fmt::to_string(fmt::join(answers, ", "));
}

/// Whether `taker` understands every answer that `giver` allows.
bool takesAnswers(const Program& giver, const MessageType& given, const Program& taker, const MessageType& taken) {
  const auto covers = [&](const std::vector<MessageId>& replies, const std::vector<MessageId>& known) {
    return std::ranges::all_of(replies, [&](MessageId reply) {
      const auto same = taker.messageNamed(giver.messages[reply].wireName);
      return same && std::ranges::count(known, *same) > 0;
    });
  };
  return given.returns.empty() == taken.returns.empty() && covers(given.returns, taken.returns) &&
         covers(given.rejects, taken.rejects);
}

class ContractLister {
 public:
  ContractLister(const Program& older, const Program& newer) : older_{older}, newer_{newer} {}

  std::vector<Change> list() {
    const Contracts before = contractsOf(older_);
    const Contracts after = contractsOf(newer_);
    for (const auto& [name, use] : after) {
      if (const auto earlier = before.find(name); earlier != before.end()) {
        compare(earlier->second, use, name.second);
      } else if (newer_.messages[use.message].kind != MessageKind::Reply) {
        report(Change::Kind::Added, name.first, (name.second ? "to " : "from ") + use.party, {});
      }
    }
    for (const auto& [name, use] : before) {
      const MessageKind kind = older_.messages[use.message].kind;
      if (after.contains(name) || kind == MessageKind::Reply) continue;
      const bool missed = use.party == "subscribers" || use.party == "senders" || use.party == "callers";
      report(Change::Kind::Removed, name.first, (name.second ? "to " : "from ") + use.party, missed ? use.party : "");
    }
    return std::move(changes_);
  }

 private:
  void report(Change::Kind kind, const std::string& name, std::string detail, const std::string& breaks) {
    changes_.push_back({Change::Area::Messages, kind, name, std::move(detail), breaks});
  }

  void compare(const Exchanged& before, const Exchanged& after, bool sent) {
    const MessageType& was = older_.messages[before.message];
    const MessageType& is = newer_.messages[after.message];
    const auto changed = [&](std::string detail, bool breaks) {
      report(Change::Kind::Changed, is.wireName, std::move(detail), breaks ? before.party : "");
    };
    const TypeIn oldShape = shapeOf(older_, before.message);
    const TypeIn newShape = shapeOf(newer_, after.message);
    const auto trouble = sent ? misfit(newShape, oldShape, Fit::Wire) : misfit(oldShape, newShape, Fit::Wire);
    if (const std::string fields = describeFields(oldShape, newShape); trouble || !fields.empty()) {
      changed(fields.empty() ? *trouble : fields, trouble.has_value());
    }
    if (was.kind != MessageKind::Command || is.kind != MessageKind::Command) return;
    if (sent && was.service != is.service) changed(fmt::format("goes to {} (was {})", is.service, was.service), true);
    if (describeAnswers(older_, was) != describeAnswers(newer_, is)) {
      changed(fmt::format("{} (was: {})", describeAnswers(newer_, is), describeAnswers(older_, was)),
              !(sent ? takesAnswers(older_, was, newer_, is) : takesAnswers(newer_, is, older_, was)));
    }
  }

  const Program& older_;
  const Program& newer_;
  std::vector<Change> changes_;
};

}  // namespace

std::vector<Change> listContractChanges(const Program& older, const Program& newer) {
  return ContractLister{older, newer}.list();
}

}  // namespace skald
