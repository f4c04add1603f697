#include "tools/verify/search/cast.hpp"

#include <algorithm>
#include <map>

#include "compiler/lower/inspect.hpp"

namespace skald::verify {
namespace {

namespace model = compiler::model;

struct Talk {
  Names says;
  Names hears;
  Names startsOn;
  Names serves;

  void add(const model::Model& model, const Member& member) {
    const Program& program = *member.program;
    says.merge(messagesFrom(model, *member.plan->saga));
    for (const Route& route : program.routes) {
      const MessageType& type = program.messages[route.message];
      hears.insert(type.wireName);
      if (type.kind == MessageKind::Command) serves.insert(type.wireName);
    }
    for (const Item& start : program.starts) startsOn.insert(program.messages[start.messages.front()].wireName);
  }
};

bool overlap(const Names& some, const Names& others) {
  return std::ranges::any_of(some, [&](const std::string& name) { return others.contains(name); });
}

std::map<std::string, Member> highestVersions(std::span<const Member> hosted) {
  std::map<std::string, Member> highest;
  for (const Member& member : hosted) {
    Member& best = highest.try_emplace(member.program->saga, member).first->second;
    if (member.program->version > best.program->version) best = member;
  }
  return highest;
}

}  // namespace

std::vector<Member> Cast::all() const {
  std::vector<Member> both = members;
  both.insert(both.end(), older.begin(), older.end());
  return both;
}

Names messagesFrom(const model::Model& model, const model::Saga& saga) {
  Names names;
  const auto addCommand = [&](model::MessageId command) {
    names.insert({model.messages[command].wireName, model.messages[model.fault].wireName});
  };
  const auto scan = [&](const model::Block& block) {
    compiler::forEachStatement(block, [&](const model::Statement& statement) {
      if (const auto* send = std::get_if<model::Send>(&statement.node)) addCommand(send->message);
      if (const auto* event = std::get_if<model::Publish>(&statement.node)) {
        names.insert(model.messages[event->message].wireName);
      }
    });
  };
  for (const model::CallSite& site : saga.callSites) {
    addCommand(site.command.message);
    if (site.undo) addCommand(site.undo->message);
  }
  for (const model::Start& start : saga.starts) scan(start.body);
  for (const model::Action& action : saga.actions) scan(action.body);
  for (const model::Deadline& deadline : saga.deadlines) scan(deadline.body);
  for (const model::State& state : saga.states) {
    scan(state.entry);
    scan(state.exit);
    for (const model::Item& item : state.items) scan(item.body);
  }
  return names;
}

Cast castAround(const model::Model& model, const std::string& lead, std::span<const Member> hosted) {
  std::map<std::string, Member> others = highestVersions(hosted);
  Cast cast{lead, {others.extract(lead).mapped()}};
  Talk ours;
  ours.add(model, cast.members.front());
  for (auto other = others.begin(); other != others.end();) {
    Talk theirs;
    theirs.add(model, other->second);
    const bool isChild = overlap(ours.says, theirs.startsOn) || overlap(ours.says, theirs.serves);
    const bool isPartner = overlap(theirs.startsOn, ours.hears) && overlap(theirs.says, ours.hears);
    if (!isChild && !isPartner) {
      ++other;
      continue;
    }
    ours.add(model, cast.members.emplace_back(other->second));
    others.erase(other);
    other = others.begin();
  }
  return cast;
}

std::vector<Cast> castsFor(const model::Model& model, const std::vector<std::string>& wanted,
                           std::span<const Member> hosted) {
  const std::map<std::string, Member> sagas = highestVersions(hosted);
  Talk all;
  for (const std::string& name : wanted) all.add(model, sagas.at(name));
  std::vector<Cast> casts;
  Names led;
  Names covered;
  const auto lead = [&](const std::string& name) {
    if (!led.insert(name).second) return;
    for (const Member& member : casts.emplace_back(castAround(model, name, hosted)).members) {
      covered.insert(member.program->saga);
    }
  };
  for (const std::string& name : wanted) {
    Talk own;
    own.add(model, sagas.at(name));
    if (!std::ranges::includes(all.says, own.startsOn)) lead(name);
  }
  for (const std::string& name : wanted) {
    if (!covered.contains(name)) lead(name);
  }
  return casts;
}

}  // namespace skald::verify
