#include "runtime/server/api/event_streams.hpp"

#include <algorithm>

#include "runtime/server/api/answers.hpp"
#include "runtime/server/api/routes.hpp"
#include "runtime/server/api/shapes.hpp"

namespace skald::server {
namespace {

void appendStreamEvent(std::string& out, const std::pair<std::string, Message>& event) {
  std::string line;
  JsonWriter json{line};
  writeEvent(json, event);
  // A `json` field keeps the line breaks that it came with, and here they would end the data.
  std::ranges::replace_if(line, [](char byte) { return byte == '\n' || byte == '\r'; }, ' ');
  out.append("id: ").append(event.first).append("\ndata: ").append(line).append("\n\n");
}

}  // namespace

EventStreams::EventStreams(EngineHost& host) : store_{host.store()} {
  host.monitor().watchFeed([this] {
    for (const FollowerPointer& follower : followers_) {
      follower->mayBeBehind = true;
      if (!follower->isBusy) catchUp(follower);
    }
  });
}

void EventStreams::add(Exchange& exchange, PageRequest from) {
  catchUp(*followers_.insert(std::make_shared<Follower>(Follower{&exchange, std::move(from)})).first);
}

void EventStreams::catchUp(const FollowerPointer& follower) {
  follower->isBusy = true;
  follower->mayBeBehind = false;
  store_.events(follower->position, [this, follower](const Result<Events>& events) { deliver(follower, events); });
}

void EventStreams::deliver(const FollowerPointer& follower, const Result<Events>& events) {
  if (!follower->hasBegun && (!events || follower->exchange->hasHungUp())) {
    followers_.erase(follower);
    return follower->exchange->respond(events ? Response{.status = 204} : problemResponse(events.problem()));
  }
  if (!follower->hasBegun) begin(follower);
  if (follower->exchange == nullptr || !events) return end(follower);

  follower->position.after = events->next;
  if (events->items.empty()) {
    follower->isBusy = false;
    if (follower->mayBeBehind) catchUp(follower);
    return;
  }
  std::string text;
  for (const auto& event : events->items) appendStreamEvent(text, event);
  follower->exchange->stream(text, [this, follower] { catchUp(follower); });
}

void EventStreams::begin(const FollowerPointer& follower) {
  follower->hasBegun = true;
  follower->exchange->onHangUp([this, follower] { end(follower); });
  follower->exchange->beginStream();
}

void EventStreams::end(const FollowerPointer& follower) {
  followers_.erase(follower);
  if (Exchange* exchange = std::exchange(follower->exchange, nullptr)) exchange->endStream();
}

void getEvents(const Routed& routed) {
  PageRequest page = routed.page();
  if (routed.request.accept.find("text/event-stream") != std::string::npos) {
    if (!routed.request.lastEventId.empty()) page.after = routed.request.lastEventId;
    return routed.streams.add(routed.exchange, std::move(page));
  }
  using Events = Page<std::pair<std::string, Message>>;
  const auto render = [](const Events& events) { return pageResponse(events, writeEvent); };
  routed.host.store().events(std::move(page), answering<Events>(routed.exchange, render));
}

}  // namespace skald::server
