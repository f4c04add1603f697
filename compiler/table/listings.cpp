#include "compiler/table/listings.hpp"

namespace skald::compiler::table {
namespace {

using flow::Shape;
using model::StateId;

Listing listTerminalStates(const Shape& shape) {
  Listing listing{"Terminal states", {"Terminal state", "Outcome"}};
  for (const StateId leaf : shape.leaves()) {
    if (!shape[leaf].isFinal()) continue;
    listing.rows.push_back({shape[leaf].name, shape[leaf].kind == model::StateKind::Success ? "success" : "failure"});
  }
  return listing;
}

Listing listTimeouts(const Shape& shape, const Phrases& phrases) {
  Listing listing{"Timeouts", {"Waiting in", "Timer", "Then"}, {}, 2};
  for (const StateId state : shape.states()) {
    for (const model::Item& item : shape[state].items) {
      if (flow::is<model::Timer>(item))
        listing.rows.push_back({phrases.state(state), phrases.trigger(item), phrases.outcome(item.body, "stay")});
    }
    if (shape[state].waitForever) listing.rows.push_back({phrases.state(state), "wait forever", ""});
    if (shape[state].kind == model::StateKind::Manual) listing.rows.push_back({phrases.state(state), "manual", ""});
  }
  return listing;
}

Listing listDeadlines(const Shape& shape, const Phrases& phrases) {
  Listing listing{"Deadlines", {"Deadline", "Starts with", "Due", "Met by", "If missed"}};
  for (const model::Deadline& deadline : shape.saga.deadlines) {
    std::vector<std::string> until;
    until.reserve(deadline.until.size());
    for (const auto& state : deadline.until) until.push_back(shape[state.id].name);
    listing.rows.push_back({deadline.name, phrases.state(deadline.owner), phrases.due(deadline), joinParts(until, ", "),
                            phrases.outcome(deadline.body, "stay")});
  }
  return listing;
}

Listing listServices(const Shape& shape, const Phrases& phrases) {
  std::map<model::MessageId, std::set<std::string>> uses;
  for (const StateId state : shape.states()) {
    std::vector<const model::Block*> blocks = shape.bodiesOf(state);
    blocks.push_back(&shape[state].exit);
    for (const model::Block* block : blocks) {
      for (const model::MessageId sent : shape.outlineOf(*block).sends) uses[sent].insert("send");
      for (const model::CallSiteId site : shape.outlineOf(*block).calls) {
        uses[shape.commandOf(site)].insert("call");
        const auto& undo = shape.saga.callSites[site].undo;
        if (undo) uses[undo->message].insert("undo of " + shape.nameOf(shape.commandOf(site)));
      }
    }
  }
  Listing listing{"Services", {"Service", "Command", "Used as", "Returns", "Rejects"}, {}, 2};
  for (const auto& [id, ways] : uses) {
    const model::Message& command = shape.model.messages[id];
    listing.rows.push_back(
        {shape.model.services[*command.service].name, command.name, joinParts({ways.begin(), ways.end()}, ", "),
         joinParts(phrases.names(command.returns), ", "), joinParts(phrases.names(command.rejects), ", ")});
  }
  return listing;
}

Listing listRollbacks(const Shape& shape, const flow::Overview& overview, const Phrases& phrases) {
  Listing listing{"Rollback order", {"Rollback from", "Trigger", "Move", "Undos in order"}, {}, 3};
  const auto add = [&](StateId state, const std::string& trigger, const model::Block& body) {
    for (const flow::Ending& ending : shape.outlineOf(body).endings) {
      const auto* move = std::get_if<model::Compensate>(&ending.statement->node);
      if (move == nullptr) continue;
      const auto undos = phrases.names(overview.undosOf(state, {ending.statement}));
      listing.rows.push_back({phrases.state(state), trigger, phrases.ending(*ending.statement),
                              undos.empty() ? "none" : joinParts(undos, move->parallel ? " and " : ", then ")});
    }
  };
  for (const StateId state : shape.states()) {
    add(state, "entry", shape[state].entry);
    for (const model::Item& item : shape[state].items) {
      add(state, phrases.trigger(item) + (item.guard ? " if " + phrases.expression(*item.guard) : ""), item.body);
    }
  }
  for (const model::Deadline& deadline : shape.saga.deadlines)
    add(deadline.owner, "deadline " + deadline.name, deadline.body);
  return listing;
}

}  // namespace

std::vector<Listing> listingsOf(const Shape& shape, const flow::Overview& overview, const Phrases& phrases) {
  return {listTerminalStates(shape), listTimeouts(shape, phrases), listDeadlines(shape, phrases),
          listServices(shape, phrases), listRollbacks(shape, overview, phrases)};
}

}  // namespace skald::compiler::table
