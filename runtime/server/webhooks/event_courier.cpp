#include "runtime/server/webhooks/event_courier.hpp"

#include <algorithm>
#include <bit>
#include <boost/asio/io_context.hpp>

namespace skald::server {
namespace {

constexpr std::size_t eventFailuresKept = 32;
constexpr Duration firstEventBackoff = std::chrono::milliseconds{250};
constexpr Duration longestEventBackoff = std::chrono::seconds{30};
constexpr Duration restAfterStoreTrouble = std::chrono::seconds{1};

}  // namespace

EventCourier::EventCourier(boost::asio::io_context& context, EngineHost& host, SubscriberConfig subscription,
                           std::unique_ptr<EventSink> sink)
    : host_{host}, subscription_{std::move(subscription)}, sink_{std::move(sink)}, timer_{context} {}

void EventCourier::start() {
  host_.engine().subscribe(subscription_.name, [this](const DeadLetter& letter, Callback<> done) {
    replays_.push_back({{{}, letter.message}, std::move(done)});
    if (replays_.size() == 1) replayNext();
  });
  host_.monitor().watchFeed([this] {
    if (!std::exchange(mayBeBehind_, true)) proceed();
  });
  host_.monitor().watch([this](const Unit& unit) {
    if (!reading_ && next_ == page_.size()) return;
    for (const Erasure& erasure : unit.erasures) erased_.insert(erasure.serial);
  });
  host_.engine().takeTurnsAt(subscription_.name, [this](bool isMine, const std::optional<std::string>& cursor) {
    isOnDuty_ = isMine;
    if (isMine) resumeFrom_.emplace(cursor);
    proceed();
  });
}

// What is under way when the duty begins again would move the cursor, so it ends first.
bool EventCourier::takeUpDuty() {
  if (!resumeFrom_) return isOnDuty_;
  if (reading_ || sending_ || saving_) return false;
  savedTo_ = *std::exchange(resumeFrom_, std::nullopt);
  readTo_ = doneTo_ = savedTo_.value_or(subscription_.fromStart ? "" : host_.engine().feedEndAtStart());
  page_.clear();
  next_ = 0;
  failures_.clear();
  refused_.clear();
  mayBeBehind_ = true;
  return isOnDuty_;
}

void EventCourier::proceed() {
  if (!takeUpDuty()) return;
  if (next_ == page_.size()) doneTo_ = readTo_;
  if (resting_) return;
  save();
  if (stopped_ || reading_ || sending_ || !refused_.empty()) return;
  if (next_ < page_.size() && !mustReadAgain()) return send();
  if (next_ < page_.size() || mayBeBehind_) read();
}

bool EventCourier::mustReadAgain() {
  const auto isErased = [this](const Entry& entry) { return erased_.contains(serialBehind(entry.second)); };
  isOutdated_ = isOutdated_ || (!erased_.empty() && std::ranges::any_of(std::span{page_}.subspan(next_), isErased));
  erased_.clear();
  return isOutdated_;
}

void EventCourier::read() {
  reading_ = true;
  mayBeBehind_ = isOutdated_ = false;
  erased_.clear();
  readTo_ = doneTo_;
  page_.clear();
  next_ = 0;
  host_.store().events({readTo_, sink_->pageSize()}, [this](Result<Page<Entry>> page) {
    reading_ = false;
    mayBeBehind_ = mayBeBehind_ || !page || page->next != readTo_;
    if (!page) {
      host_.monitor().troubled(page.problem());
      return rest(restAfterStoreTrouble);
    }
    readTo_ = page->next;
    const std::vector<std::string>& wanted = subscription_.events;
    for (Entry& entry : page->items) {
      if (wanted.empty() || std::ranges::count(wanted, entry.second.type) > 0) page_.push_back(std::move(entry));
    }
    proceed();
  });
}

void EventCourier::send() {
  sending_ = true;
  sink_->take(std::span{page_}.subspan(next_), [this](std::size_t count, const FailedDelivery* failure) {
    sending_ = false;
    settle(count, failure);
  });
}

void EventCourier::settle(std::size_t count, const FailedDelivery* failure) {
  if (failure != nullptr) {
    const std::uint32_t attempt = failures_.empty() ? 1 : failures_.back().number + 1;
    if (failures_.size() == eventFailuresKept) failures_.erase(failures_.begin() + 1);
    failures_.push_back(
        {attempt, std::chrono::floor<Duration>(std::chrono::system_clock::now()), failure->error.message});
    // A dead letter must not keep what has just been erased, and another node may erase during the rest.
    if (failure->error.transient || mustReadAgain()) {
      isOutdated_ = true;
      if (std::has_single_bit(attempt)) {
        host_.monitor().log().write(LogLevel::Warning, "subscriber failed",
                                    {{"subscriber", subscription_.name},
                                     {"attempt", attempt},
                                     {"messageId", page_[next_].second.id},
                                     {"detail", failure->summary}});
      }
      const Duration backoff = std::min(firstEventBackoff * (1U << std::min(attempt - 1, 10U)), longestEventBackoff);
      return rest(std::max(backoff, failure->retryAfter));
    }
    for (Entry& entry : std::span{page_}.subspan(next_, count)) {
      refused_.push_back({.message = std::move(entry.second),
                          .problem = {"subscriber_refused", failure->error.message},
                          .attempts = failures_,
                          .subscriber = subscription_.name});
    }
  }
  failures_.clear();
  next_ += count;
  doneTo_ = page_[next_ - 1].first;
  proceed();
}

void EventCourier::save() {
  if (!isOnDuty_ || savedTo_ == doneTo_ || std::exchange(saving_, true)) return;
  host_.engine().advance({subscription_.name, doneTo_}, refused_,
                         [this, position = doneTo_, hasLetters = !refused_.empty()](const Result<>& stored) {
                           saving_ = false;
                           if (!stored) return rest(restAfterStoreTrouble);
                           savedTo_ = position;
                           if (hasLetters) refused_.clear();
                           resting_ ? save() : proceed();
                         });
}

void EventCourier::replayNext() {
  sink_->take({&replays_.front().entry, 1}, [this](std::size_t /*count*/, const FailedDelivery* failure) {
    const Callback<> done = std::move(replays_.front().done);
    replays_.pop_front();
    if (!replays_.empty()) replayNext();
    failure == nullptr ? done({}) : done(Problem{"subscriber_refused", failure->error.message});
  });
}

void EventCourier::rest(Duration duration) {
  const auto until = std::chrono::steady_clock::now() + duration;
  if (std::exchange(resting_, true) && until <= timer_.expiry()) return;
  timer_.expires_at(until);
  timer_.async_wait([this](boost::system::error_code cancelled) {
    if (cancelled) return;
    resting_ = false;
    proceed();
  });
}

}  // namespace skald::server
