#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <map>
#include <span>
#include <vector>

#include "runtime/engine/batch.hpp"
#include "runtime/engine/engine.hpp"

namespace skald {

/// Senders whose receipt is held until their instances end, or until their command is answered.
class Waiters {
 public:
  struct Watched {
    std::uint64_t serial = 0;
    InstanceOutcome latest;
  };

  /// Answers at once if there is nothing to wait for.
  void add(Receipt&& receipt, std::vector<Watched> watched, Wait::For what, Instant deadline, Callback<Receipt> done);

  // For each batch, in this order, so that a receipt has both the response and the state that gave it.
  void responded(const notice::Responded& notice);
  void stored(const InstanceWrite& write);
  void answerReplied();

  /// What they need to hear of an instance that another engine may step.
  struct Interest {
    std::string saga;
    std::uint64_t revision = UINT64_MAX;  // the lowest that one of them has seen
    bool awaitsReply = false;
    std::vector<std::string> messageIds;
  };
  [[nodiscard]] std::optional<Interest> interestIn(std::uint64_t serial) const;
  [[nodiscard]] std::vector<std::uint64_t> serials() const;

  void expire(Instant now);
  [[nodiscard]] Instant wakeAt() const { return waiters_.empty() ? never : waiters_.begin()->first; }

 private:
  struct Waiter {
    Receipt receipt;
    std::vector<Watched> watched;
    std::size_t unfinished = 0;
    Wait::For what = Wait::For::Final;
    Callback<Receipt> done;
  };
  using Position = std::multimap<Instant, Waiter>::iterator;
  struct Watch {
    Position waiter;
    Watched* watched = nullptr;
  };

  [[nodiscard]] std::span<const Watch> watchesOf(std::uint64_t serial) const;
  static void answer(Waiter& waiter);
  void release(Position position);

  std::multimap<Instant, Waiter> waiters_;  // by deadline
  boost::unordered_flat_map<std::uint64_t, boost::container::small_vector<Watch, 1>> bySerial_;
  std::vector<Position> replied_;
};

}  // namespace skald
