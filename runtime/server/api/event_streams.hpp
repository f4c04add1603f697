#pragma once

#include <memory>
#include <set>

#include "runtime/host/engine_host.hpp"
#include "runtime/server/http/exchange.hpp"

namespace skald::server {

/// The clients that follow the feed as server-sent events. Each reads it from the store at its own pace, a page at a
/// time, so a slow one costs no memory and misses nothing.
class EventStreams {
 public:
  explicit EventStreams(EngineHost& host);
  EventStreams(const EventStreams&) = delete;
  EventStreams& operator=(const EventStreams&) = delete;

  void add(Exchange& exchange, PageRequest from);

 private:
  struct Follower {
    Exchange* exchange = nullptr;  // null once it has ended
    PageRequest position;
    bool hasBegun = false;
    bool isBusy = false;
    bool mayBeBehind = false;
  };
  using FollowerPointer = std::shared_ptr<Follower>;
  using Events = Page<std::pair<std::string, Message>>;

  void catchUp(const FollowerPointer& follower);
  void deliver(const FollowerPointer& follower, const Result<Events>& events);
  void begin(const FollowerPointer& follower);
  void end(const FollowerPointer& follower);

  Store& store_;
  std::set<FollowerPointer> followers_;
};

}  // namespace skald::server
