#include "compiler/flow/calls.hpp"

namespace skald::compiler::flow {

Calls::Calls(const Shape& shape) : shape_{shape} {
  std::set<MessageId> taken;
  for (const model::Start& start : shape.saga.starts) taken.insert(start.trigger.message);
  for (const StateId state : shape.states()) {
    for (const MessageId command : shape.callsOf(state)) ids_[{command, shape.depthOf(state)}];
    for (const auto& [message, items] : shape.itemsOf(state)) taken.insert(message);
  }
  for (const MessageId message : taken) {
    if (!wantsReply(message)) continue;
    ids_[{message, 0}];
    for (const MessageId answer : answersOf(shape.model.messages[message])) served_.emplace(answer, message);
  }
  for (const auto& [track, id] : ids_) tracks_.push_back(track);
  std::ranges::sort(tracks_, {}, [](const Track& track) { return std::pair{track.depth, track.command}; });
  for (std::uint32_t index = 0; index < tracks_.size(); ++index) ids_[tracks_[index]] = TrackId{index};
}

TrackId Calls::trackOf(StateId owner, MessageId command) const { return ids_.at({command, shape_.depthOf(owner)}); }

std::vector<TrackId> Calls::tracksOf(MessageId command) const {
  std::vector<TrackId> found;
  for (auto next = ids_.lower_bound({command, 0}); next != ids_.end() && next->first.command == command; ++next) {
    found.push_back(next->second);
  }
  return found;
}

Effect Calls::onCommand(MessageId command, const Rule& rule) const {
  Effect effect;
  for (const TrackId track : tracksOf(command)) effect.tracks.emplace(track, rule);
  return effect;
}

Effect Calls::make(std::uint32_t depth, CallSiteId site) const {
  const bool hasUndo = shape_.saga.callSites[site].undo.has_value();
  Rule rule;
  rule.turn(mark::open, mark::moreOpen | (hasUndo ? mark::moreArmed : 0))
      .turn(mark::armed, mark::armed | mark::moreArmed)
      .turn(mark::faulted, mark::faulted | mark::moreFaulted)
      .turn(mark::won, mark::kept)
      .set(mark::open | (hasUndo ? mark::armed : mark::bare));
  return {{{ids_.at({shape_.commandOf(site), depth}), rule}}};
}

Effect Calls::answer(TrackId track, bool success) {
  // A lone call is answered once, so no path on which it has already won leads here.
  Rule rule = Rule::clearing(mark::open | mark::won | (success ? 0 : mark::bare));
  rule.turn(mark::moreOpen, mark::moreOpen | mark::open)
      .turn(mark::armed | mark::faulted, success ? mark::won : 0)
      .turn(mark::moreArmed, mark::moreArmed | mark::armed | (success ? mark::kept : 0))
      .turn(mark::moreFaulted, mark::moreFaulted | mark::faulted);
  return {{{track, rule}}};
}

Effect Calls::fault(TrackId track) {
  // It stays open, as replaying its dead letter resumes it.
  Rule rule = Rule::clearing(mark::won);
  rule.turn(mark::armed, mark::faulted).turn(mark::moreArmed, mark::moreArmed | mark::armed | mark::moreFaulted);
  return {{{track, rule}}};
}

Effect Calls::settle(StateId owner, bool allSucceeded) const {
  const Rule rule = Rule::clearing(mark::awaited | (allSucceeded ? mark::faulted | mark::moreFaulted : 0));
  Effect effect;
  for (const MessageId command : shape_.callsOf(owner)) effect.tracks.emplace(trackOf(owner, command), rule);
  return effect;
}

Effect Calls::abandon(std::uint32_t depth) const {
  Effect effect;
  effect.others = Rule::clearing(mark::open | mark::moreOpen);
  effect.others.turn(mark::pending, mark::abandoned).turn(mark::won, mark::kept).turn(mark::bare, mark::bareEarlier);
  const auto first = std::ranges::lower_bound(tracks_, depth, {}, &Track::depth);
  effect.firstOther = TrackId{static_cast<std::uint32_t>(first - tracks_.begin())};
  return effect;
}

Effect Calls::compensate(const model::Compensate& move) const {
  const Rule rule = Rule::clearing(move.pendingOnly ? mark::pending : mark::undoable | mark::bare | mark::bareEarlier);
  Effect effect;
  if (move.commands.empty()) effect.others = rule;
  for (const auto& command : move.commands) effect.append(onCommand(command.id, rule));
  return effect;
}

Effect Calls::commit() { return {{}, Rule::clearing(mark::undoable | mark::bare | mark::bareEarlier)}; }

Effect Calls::learn(MessageId command, bool succeeded) const {
  if (!succeeded) return onCommand(command, Rule::clearing(mark::won | mark::kept));
  Rule rule = Rule::clearing(mark::open | mark::armed | mark::faulted | mark::abandoned);
  rule.turn(mark::moreOpen, mark::moreOpen | mark::open).turn(mark::moreArmed, mark::moreArmed | mark::armed);
  return onCommand(command, rule);
}

bool Calls::wantsReply(MessageId message) const { return !shape_.model.messages[message].returns.empty(); }

Effect Calls::receive(MessageId message) const {
  Effect effect;
  // A later command, such as the undo of the first, means that its sender has stopped waiting.
  if (shape_.model.messages[message].kind == model::MessageKind::Command) effect.others = Rule::clearing(mark::owed);
  if (wantsReply(message)) effect.tracks.emplace(trackOf(rootState, message), Rule{}.set(mark::owed));
  return effect;
}

Effect Calls::reply(MessageId answer) const {
  Effect effect;
  for (auto [next, end] = served_.equal_range(answer); next != end; ++next) {
    effect.tracks.emplace(trackOf(rootState, next->second), Rule::clearing(mark::owed));
  }
  return effect;
}

}  // namespace skald::compiler::flow
