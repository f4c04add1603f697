#include "runtime/embed/subscription.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "runtime/core/unicode.hpp"
#include "runtime/embed/service.hpp"

namespace skald::embed {
namespace {

constexpr std::size_t eventsInOnePage = 1000;
constexpr Duration firstPause = std::chrono::milliseconds{100};
constexpr Duration longestPause = std::chrono::seconds{30};

}  // namespace

Subscription::Subscription(GroundPointer ground, std::string event, std::filesystem::path positionFile,
                           detail::EventHandler handler)
    : ground_{std::move(ground)},
      event_{std::move(event)},
      positionFile_{std::move(positionFile)},
      handler_{std::move(handler)},
      lane_{std::make_shared<Lane>(ground_, 1)} {}

void Subscription::begin() {
  // A position that is cut short has no line end, and counts as none.
  if (std::ifstream file{positionFile_}; !std::getline(file, position_).good()) position_.clear();
  read();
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
  if (closed_) return;
  busy_ = true;
  mayBeBehind_ = false;
  ground_->store().events({position_, eventsInOnePage}, [this](Result<Events> events) { take(std::move(events)); });
}

void Subscription::readLater() {
  pause_ = std::clamp(pause_ * 2, firstPause, longestPause);
  ground_->after(pause_, [this] { read(); });
}

void Subscription::take(Result<Events> events) {
  if (!events) {
    ground_->warn(fmt::format("the subscription to {} cannot read the feed: {}", event_, events.problem().message));
    if (events.problem().code == "invalid_cursor") position_.clear();
    return readLater();
  }
  if (!events->items.empty()) return lane_->push([this, page = std::move(*events)] { deliver(page); });
  position_ = events->next;
  busy_ = false;
  if (mayBeBehind_) read();
}

/// Off the engine's thread, like all below.
void Subscription::deliver(const Events& events) {
  const auto stuck = std::ranges::find_if_not(events.items, [this](const auto& entry) {
    return !closed_ && (entry.second.type != event_ || offer(entry.second));
  });
  const std::string reached = stuck == events.items.begin() ? "" : std::prev(stuck)->first;
  if (!reached.empty()) save(reached);
  ground_->post([this, reached, whole = stuck == events.items.end()] {
    if (!reached.empty()) {
      position_ = reached;
      pause_ = {};
    }
    return whole ? read() : readLater();
  });
}

bool Subscription::offer(const Message& event) {
  try {
    handler_(Envelope{std::make_shared<const Message>(event)});
    return true;
  } catch (...) {
    const CallError error = errorOf(std::current_exception());
    warnLater(fmt::format("a subscriber failed, so the event is {} type={:?} id={:?} error={:?}",
                          error.transient ? "offered again" : "skipped", event.type, event.id,
                          excerptOf(error.message)));
    return !error.transient;
  }
}

// It is not synced: losing it only repeats events.
void Subscription::save(const std::string& position) {
  if (positionFile_.empty()) return;
  const std::filesystem::path draft = positionFile_.string() + "~";
  std::error_code error;
  std::filesystem::create_directory(positionFile_.parent_path(), error);
  const bool written = static_cast<bool>(std::ofstream{draft} << position << '\n' << std::flush);
  if (written) std::filesystem::rename(draft, positionFile_, error);
  if (!written || error) warnLater("cannot save a subscription's position in " + positionFile_.string());
}

void Subscription::warnLater(std::string line) {
  ground_->post([this, line = std::move(line)] { ground_->warn(line); });
}

}  // namespace skald::embed
