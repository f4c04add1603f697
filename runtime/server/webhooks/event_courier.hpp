#pragma once

#include <boost/asio/steady_timer.hpp>
#include <deque>
#include <set>

#include "runtime/host/engine_host.hpp"
#include "runtime/server/webhooks/event_sink.hpp"

namespace skald::server {

/// Follows the feed of events for one subscriber, one batch at a time. It holds one page of the feed, and stores its
/// cursor behind the deliveries, so a crash repeats events and never skips one.
class EventCourier {
 public:
  /// `subscription.events` are wire names, and its webhook is not used.
  EventCourier(boost::asio::io_context& context, EngineHost& host, SubscriberConfig subscription,
               std::unique_ptr<EventSink> sink);

  void start();
  void stop() { stopped_ = true; }
  [[nodiscard]] bool isIdle() const { return !sending_ && !saving_; }

 private:
  using Entry = EventSink::Entry;
  struct Replay {
    Entry entry;
    Callback<> done;
  };

  [[nodiscard]] bool takeUpDuty();
  void proceed();
  [[nodiscard]] bool mustReadAgain();
  void read();
  void send();
  void settle(std::size_t count, const FailedDelivery* failure);
  void save();
  void replayNext();
  void rest(Duration duration);

  EngineHost& host_;
  SubscriberConfig subscription_;
  std::unique_ptr<EventSink> sink_;
  boost::asio::steady_timer timer_;

  std::vector<Entry> page_;  // the wanted events that have been read
  std::size_t next_ = 0;     // in `page_`
  std::string readTo_;
  std::string doneTo_;
  std::optional<std::string> savedTo_;
  std::vector<Attempt> failures_;    // of the next event
  std::vector<DeadLetter> refused_;  // not stored yet
  std::set<std::uint64_t> erased_;   // serials, since `page_` was last checked
  std::deque<Replay> replays_;
  std::optional<std::optional<std::string>> resumeFrom_;  // the stored cursor, when the duty has just begun
  bool isOnDuty_ = false;
  bool mayBeBehind_ = true;
  bool isOutdated_ = false;  // the rest of `page_` may have been erased
  bool reading_ = false;
  bool sending_ = false;
  bool saving_ = false;
  bool resting_ = false;
  bool stopped_ = false;
};

}  // namespace skald::server
