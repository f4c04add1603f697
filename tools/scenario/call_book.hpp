#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "runtime/sim/simulation.hpp"

namespace skald::scenario {

/// The commands that the sagas of a test have sent, in order of first sending, for `given` lines to answer.
class CallBook {
 public:
  enum class Answer : std::uint8_t { Success, Rejection, Failure };
  struct Query {
    std::function<bool(const Message&)> fits;
    Answer answer = Answer::Success;
    bool answeredToo = false;
    std::optional<std::uint32_t> pick;  ///< Just that one of those that fit, whatever has become of it.
  };
  struct Pick {
    MessagePointer command;
    std::uint32_t attempt = 0;
  };

  void add(const MessagePointer& command);
  /// The oldest open call, else the newest abandoned one. A success can also follow a rejection, from another
  /// attempt; a failure prefers a call that is being attempted to one that waits for its next attempt.
  [[nodiscard]] std::optional<Pick> pick(const Query& query, Simulation& simulation);
  [[nodiscard]] std::vector<MessagePointer> ofType(const std::string& wireName) const;

 private:
  struct Entry {
    MessagePointer command;
    bool succeeded = false;
  };

  std::vector<Entry> entries_;
  std::set<std::string> ids_;
};

}  // namespace skald::scenario
