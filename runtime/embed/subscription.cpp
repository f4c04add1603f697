#include "runtime/embed/subscription.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/core/unicode.hpp"
#include "runtime/embed/service.hpp"

namespace skald::embed {
namespace {

constexpr std::size_t eventsInOnePage = 1000;
constexpr Duration firstPause = std::chrono::milliseconds{100};
constexpr Duration longestPause = std::chrono::seconds{30};

}  // namespace

Subscription::Subscription(GroundPointer ground, std::string event, const std::string& name,
                           detail::EventHandler handler)
    : ground_{std::move(ground)},
      event_{std::move(event)},
      subscriber_{"embedded:" + name},  // apart from the subscribers that `skald run` is configured with
      handler_{std::move(handler)},
      lane_{std::make_shared<Lane>(ground_, 1)} {}

void Subscription::begin() {
  const auto replay = [this](const DeadLetter& letter, const Callback<>& done) { redeliver(letter, done); };
  ground_->engine().subscribe(subscriber_, replay);
  ground_->watchFeed([this] { feedHasGrown(); });
  ground_->engine().takeTurnsAt(subscriber_, [this](bool isMine, const std::optional<std::string>& cursor) {
    isOnDuty_ = isMine;
    if (isMine) resumeFrom_ = cursor.value_or("");
    feedHasGrown();
  });
}

void Subscription::feedHasGrown() {
  mayBeBehind_ = true;
  if (!busy_) read();
}

void Subscription::close() {
  closed_ = true;
  lane_->close();
}

void Subscription::read() {
  busy_ = isOnDuty_;
  if (closed_ || !isOnDuty_) return;
  if (resumeFrom_) cursor_ = *std::exchange(resumeFrom_, std::nullopt);
  mayBeBehind_ = false;
  ground_->store().events({cursor_, eventsInOnePage}, [this](Result<Events> events) { take(std::move(events)); });
}

void Subscription::readLater(std::string_view trouble) {
  pause_ = std::clamp(pause_ * 2, firstPause, longestPause);
  ground_->warn(fmt::format("the subscriber {} tries again in {}: {}", excerptOf(subscriber_), formatDuration(pause_),
                            excerptOf(trouble)));
  ground_->after(pause_, [this] { read(); });
}

void Subscription::take(Result<Events> events) {
  if (!events) return readLater(events.problem().message);
  if (events->items.empty()) {
    cursor_ = events->next;
    busy_ = false;
    if (mayBeBehind_) read();
    return;
  }
  lane_->push([this, page = std::move(*events)] {
    ground_->post([this, progress = deliver(page)]() mutable { record(std::move(progress)); });
  });
}

void Subscription::record(Progress progress) {
  const auto goOn = [this, trouble = progress.trouble] { return trouble.empty() ? read() : readLater(trouble); };
  if (progress.reached.empty()) return goOn();
  ground_->engine().advance({subscriber_, progress.reached}, std::move(progress.refused),
                            [this, goOn, reached = progress.reached](const Result<>& stored) {
                              if (!stored) return readLater(stored.problem().message);
                              cursor_ = reached;
                              pause_ = {};
                              goOn();
                            });
}

void Subscription::redeliver(const DeadLetter& letter, const Callback<>& done) {
  lane_->push([this, event = letter.message, done] {
    ground_->post([done, error = offer(event)] { done(error ? Problem{"conflict", error->message} : Result<>{}); });
  });
}

Subscription::Progress Subscription::deliver(const Events& events) const {
  Progress progress;
  for (const auto& [cursor, event] : events.items) {
    if (closed_) break;
    const std::optional<CallError> error = event.type == event_ ? offer(event) : std::nullopt;
    if (error && error->transient) {
      progress.trouble = "it threw: " + error->message;
      break;
    }
    if (error) {
      progress.refused.push_back(
          {.message = event, .problem = {"permanent_failure", error->message}, .subscriber = subscriber_});
    }
    progress.reached = cursor;
  }
  return progress;
}

std::optional<CallError> Subscription::offer(const Message& event) const try {
  handler_(Envelope{std::make_shared<const Message>(event)});
  return std::nullopt;
} catch (...) {
  return errorOf(std::current_exception());
}

}  // namespace skald::embed
