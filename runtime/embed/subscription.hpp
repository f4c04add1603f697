#pragma once

#include <atomic>
#include <filesystem>

#include "runtime/embed/lane.hpp"

namespace skald::embed {

/// Follows the feed a page at a time and gives one type of event to a handler, in order. Its position is saved after
/// the handler has returned, so a crash repeats events and never skips one. It lives on the engine's thread.
class Subscription {
 public:
  /// With an empty `positionFile`, the position is kept in memory alone.
  Subscription(GroundPointer ground, std::string event, std::filesystem::path positionFile,
               detail::EventHandler handler);

  /// Once the data folder is locked.
  void begin();
  void feedHasGrown();
  void close();
  /// From outside the engine's thread.
  void awaitHandler() { lane_->awaitRunning(); }

 private:
  using Events = Page<std::pair<std::string, Message>>;

  void read();
  void readLater();
  void take(Result<Events> events);
  void deliver(const Events& events);
  [[nodiscard]] bool offer(const Message& event);
  void save(const std::string& position);
  void warnLater(std::string line);

  GroundPointer ground_;
  const std::string event_;
  const std::filesystem::path positionFile_;
  const detail::EventHandler handler_;
  std::shared_ptr<Lane> lane_;
  std::string position_;
  bool busy_ = true;
  bool mayBeBehind_ = false;
  Duration pause_{};
  std::atomic<bool> closed_ = false;
};

}  // namespace skald::embed
