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
  struct Query {
    std::function<bool(const Message&)> fits;
    bool answeredToo = false;
    bool toFail = false;  ///< Then one that is being attempted comes before one that waits for its next attempt.
  };
  struct Pick {
    MessagePointer command;
    std::uint32_t attempt = 0;
  };

  void add(const MessagePointer& command);
  /// The oldest open call, else the newest abandoned one, else the newest answered one.
  [[nodiscard]] std::optional<Pick> pick(const Query& query, Simulation& simulation);
  [[nodiscard]] std::vector<MessagePointer> ofType(const std::string& wireName) const;

 private:
  struct Entry {
    MessagePointer command;
    bool answered = false;
  };

  std::vector<Entry> entries_;
  std::set<std::string> ids_;
};

}  // namespace skald::scenario
