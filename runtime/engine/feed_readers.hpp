#pragma once

#include <map>
#include <string>

#include "runtime/engine/store_link.hpp"

namespace skald {

/// How far this engine's subscribers have come, so that no event is erased before they have had it.
class FeedReaders {
 public:
  explicit FeedReaders(StoreLink& link) : link_{link} {}

  void place(const FeedCursor& cursor) { cursors_[cursor.subscriber] = cursor.after; }
  /// For a subscriber that another engine may be serving.
  void follow(const FeedCursor& cursor) {
    if (cursors_.contains(cursor.subscriber)) place(cursor);
  }
  [[nodiscard]] bool empty() const { return cursors_.empty(); }
  /// The problem is `not_allowed` if a subscriber has yet to take an event that was published by `time`.
  void checkCaughtUp(Instant time, Callback<> done) { check(cursors_.begin(), time, std::move(done)); }

 private:
  using Cursors = std::map<std::string, std::string>;

  void check(Cursors::const_iterator reader, Instant time, Callback<> done);

  StoreLink& link_;
  Cursors cursors_;
};

}  // namespace skald
