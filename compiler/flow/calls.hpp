#pragma once

#include "compiler/flow/effect.hpp"

namespace skald::compiler::flow {

/// The tracks of a saga, and what each thing that can happen to a call does to them.
class Calls {
 public:
  explicit Calls(const Shape& shape);

  [[nodiscard]] std::size_t size() const { return tracks_.size(); }
  [[nodiscard]] MessageId commandOf(TrackId track) const { return tracks_[track.index].command; }
  [[nodiscard]] TrackId trackOf(StateId owner, MessageId command) const;
  [[nodiscard]] std::vector<TrackId> tracksOf(MessageId command) const;
  /// The same rule for every track of a command.
  [[nodiscard]] Effect onCommand(MessageId command, const Rule& rule) const;

  [[nodiscard]] Effect make(std::uint32_t depth, CallSiteId site) const;
  [[nodiscard]] static Effect answer(TrackId track, bool success);
  [[nodiscard]] static Effect fault(TrackId track);
  /// Knowing that no call of `owner` is awaited; with `allSucceeded`, that none has faulted either.
  [[nodiscard]] Effect settle(StateId owner, bool allSucceeded) const;
  /// Leaving all states from `depth` down.
  [[nodiscard]] Effect abandon(std::uint32_t depth) const;
  [[nodiscard]] Effect compensate(const model::Compensate& move) const;
  [[nodiscard]] static Effect commit();
  /// Knowing the value of `succeeded(command)`.
  [[nodiscard]] Effect learn(MessageId command, bool succeeded) const;

  /// Whether taking this message obliges the saga to `reply`.
  [[nodiscard]] bool wantsReply(MessageId message) const;
  [[nodiscard]] Effect receive(MessageId message) const;
  [[nodiscard]] Effect reply(MessageId answer) const;

 private:
  const Shape& shape_;
  std::vector<Track> tracks_;  ///< By depth.
  std::map<Track, TrackId> ids_;
  std::multimap<MessageId, MessageId> served_;  ///< The commands that the saga takes, by their answers.
};

}  // namespace skald::compiler::flow
