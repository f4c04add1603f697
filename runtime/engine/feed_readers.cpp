#include "runtime/engine/feed_readers.hpp"

#include <fmt/core.h>

namespace skald {

void FeedReaders::check(Cursors::const_iterator reader, Instant time, Callback<> done) {
  if (reader == cursors_.end()) return done({});
  using Events = Page<std::pair<std::string, Message>>;
  auto judge = [this, reader, time, done = std::move(done)](const Result<Events>& owed) {
    if (!owed) return done(storeUnavailable(owed.problem()));
    if (owed->items.empty() || owed->items.front().second.time > time) return check(std::next(reader), time, done);
    done(Problem{"not_allowed",
                 fmt::format("the subscriber {} may not have had this instance's events yet; wait, or use `force`",
                             reader->first)});
  };
  link_.store.events({reader->second, 1}, link_.expect<Events>(std::move(judge)));
}

}  // namespace skald
