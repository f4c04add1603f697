#pragma once

#include <atomic>

#include "runtime/embed/lane.hpp"

namespace skald::embed {

/// Follows the feed a page at a time and gives one type of event to a handler, in order. Its cursor is stored after the
/// handler has returned, so a crash repeats events and never skips one. It lives on the engine's thread.
class Subscription {
 public:
  Subscription(GroundPointer ground, std::string event, const std::string& name, detail::EventHandler handler);

  void begin();
  void feedHasGrown();
  void close();
  /// From outside the engine's thread.
  void awaitHandler() { lane_->awaitRunning(); }

 private:
  using Events = Page<std::pair<std::string, Message>>;

  /// What became of a page.
  struct Progress {
    std::string reached;  // empty if it is stuck on the first event
    std::vector<DeadLetter> refused;
    std::string trouble;  // why it stopped short, if it did
  };

  void read();
  void readLater(std::string_view trouble);
  void take(Result<Events> events);
  void record(Progress progress);
  void redeliver(const DeadLetter& letter, const Callback<>& done);
  // Off the engine's thread:
  [[nodiscard]] Progress deliver(const Events& events) const;
  [[nodiscard]] std::optional<CallError> offer(const Message& event) const;

  GroundPointer ground_;
  const std::string event_;
  const std::string subscriber_;
  const detail::EventHandler handler_;
  std::shared_ptr<Lane> lane_;
  std::string cursor_;
  std::optional<std::string> resumeFrom_;  // the stored cursor, when this host's duty has just begun
  bool isOnDuty_ = false;
  bool busy_ = false;
  bool mayBeBehind_ = false;
  Duration pause_{};
  std::atomic<bool> closed_ = false;
};

}  // namespace skald::embed
