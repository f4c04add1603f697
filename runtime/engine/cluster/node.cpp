#include "runtime/engine/cluster/node.hpp"

#include <algorithm>

#include "runtime/engine/jobs/write_job.hpp"

namespace skald {
namespace {

constexpr Duration betweenSweeps = std::chrono::milliseconds{250};
constexpr Duration leastBetweenConferences = std::chrono::milliseconds{4};
constexpr Duration longestSpread = std::chrono::seconds{1};
constexpr Duration trustLasts = nodeLifetime - std::chrono::seconds{1};

Ticket ticketForDuty(const std::string& name) { return {{{}, name}}; }
std::string dutyToMigrate(const std::string& saga) { return "migration of " + saga; }
std::string dutyToFollow(const std::string& subscriber) { return "feed for " + subscriber; }

}  // namespace

Node::Node(const Parts& parts, Coordinator& coordinator)
    : parts_{parts},
      link_{parts.workspace.link},
      coordinator_{coordinator},
      claims_{link_, parts.outbox, hint_},
      contention_{parts.workspace},
      lookout_{parts.workspace, coordinator} {
  parts.workspace.cache.shareStore();
  parts.outbox.share(claims_);
  parts.pipeline.share(contention_, [this](const Unit& unit) {
    for (const InstanceWrite& write : unit.instances) hint_.written.push_back(write.row.serial);
    hint_.hasEvents = hint_.hasEvents || !unit.events.empty();
  });
  coordinator_.listen([this](const Hint& hint) { hear(hint); });
}

Node::~Node() { coordinator_.listen({}); }

void Node::takeTurnsAt(const std::string& name, Engine::OnDuty listener) {
  duties_[name] = {std::move(listener)};
  wantsConference_ = true;
  link_.requestRun();
}

void Node::whenSpread(std::function<void()> done) {
  spreading_.emplace_back(link_.now() + longestSpread, std::move(done));
  wantsConference_ = true;
}

void Node::findLeases(LeaseInquiry inquiry, Callback<std::vector<std::optional<LiveLease>>> done) {
  using Found = std::vector<std::optional<LiveLease>>;
  coordinator_.leases(std::move(inquiry), link_.expect<Found>([done = std::move(done)](Result<Found> found) {
    done(found ? std::move(found) : storeUnavailable(found.problem()));
  }));
}

void Node::hear(const Hint& hint) {
  claims_.hear(hint);
  lookout_.hear(hint);
  if (hint.hasEvents) link_.observer().feedGrew();
  wantsConference_ = wantsConference_ || hint.isWorthConferring;
  link_.requestRun();
}

void Node::sweep(Instant now) {
  sweepAt_ = now + betweenSweeps;
  wantsConference_ = true;
  parts_.alarmClock.expect(now);
  claims_.sweep(now);
  if (companyUntil_ > now) lookout_.sweep();
}

void Node::lapse(Instant retryAt) {
  trustedUntil_ = never;
  companyUntil_ = link_.now() + nodeLifetime;  // a commit whose answer was lost is as unknown as another node's
  parts_.outbox.resynchronise(retryAt);
  assignDuties({});
}

void Node::beginRun(Instant now) {
  // The clock may have been set back.
  if (sweepAt_ <= now || sweepAt_ > now + betweenSweeps) sweep(now);
  conferredAt_ = std::min(conferredAt_, now);
  resumeAt_ = std::min(resumeAt_, now + nodeLifetime);
  if (trustedUntil_ <= now) lapse(now);
  if (contention_.isOutdated()) catchUp();
}

void Node::endRun(Instant now) {
  isWorthTelling_ = contention_.review(now) || isWorthTelling_ || reportedGeneration_ != parts_.workspace.generation;
  wantsConference_ = claims_.hasNews(now) || isWorthTelling_ || wantsConference_;
  if (parts_.workspace.catalog && conferAt() <= now) confer(now);
  lookout_.run();
  if (hasCompany_ && !hint_.empty()) coordinator_.tell(std::move(hint_));
  hint_ = {};
}

Instant Node::wakeAt() const { return std::min({sweepAt_, conferAt(), contention_.wakeAt()}); }

Instant Node::conferAt() const {
  if (!wantsConference_ || isConferring_) return never;
  return isDraining_ ? conferredAt_ : conferredAt_ + leastBetweenConferences;
}

void Node::confer(Instant now) {
  NodeReport report{.generation = reportedGeneration_ = parts_.workspace.generation};
  claims_.report(report);
  contention_.addTickets(report.tickets);
  for (const auto& [name, duty] : duties_) report.tickets.push_back(ticketForDuty(dutyToFollow(name)));
  // Whoever heads the line goes on with an order whose node has stopped.
  for (const auto& [saga, order] : parts_.deployments.orders()) {
    report.tickets.push_back(ticketForDuty(dutyToMigrate(saga)));
  }
  const bool tells = std::exchange(isWorthTelling_, false) || !report.released.empty() || !report.answered.empty();
  wantsConference_ = false;
  isConferring_ = true;
  conferredAt_ = now;
  auto answered = [this, report, tells, now](const Result<NodeNews>& news) {
    isConferring_ = false;
    std::erase_if(spreading_, [&](const auto& entry) {
      const bool isOver = entry.first <= link_.now() || (news && news->oldestGeneration >= parts_.workspace.generation);
      if (isOver) link_.answerLater<std::monostate>([done = entry.second](const Result<>&) { done(); }, {});
      return isOver;
    });
    if (!news) {
      // Workers could hand in nothing meanwhile, as during any other downtime.
      parts_.workspace.recovery.begin(link_.now(), link_.options.quietAfterStart);
      return lapse(link_.now() + betweenSweeps);
    }
    hint_.isWorthConferring = hint_.isWorthConferring || tells;
    trustedUntil_ = now + trustLasts;
    news->lapsed ? lapse(link_.now()) : learn(report, *news);
  };
  coordinator_.confer(std::move(report), link_.expect<NodeNews>(std::move(answered)));
}

void Node::learn(const NodeReport& report, const NodeNews& news) {
  const Instant now = link_.now();
  hasCompany_ = news.others > 0;
  if (hasCompany_) companyUntil_ = now + nodeLifetime;
  claims_.setCompany(hasCompany_);
  parts_.workspace.cache.setCompany(hasCompany_);
  claims_.learn(report.leases, news, now);
  for (const Ticket& ticket : news.granted) contention_.grant(ticket, now);
  for (const FeedCursor& cursor : news.cursors) parts_.feedReaders.follow(cursor);
  assignDuties(news);
  if (std::exchange(events_, news.events) != news.events) link_.observer().feedGrew();
  if (news.generation != parts_.workspace.generation) {
    // Its commit is refused, which stops the pipeline at a point where the definitions can change.
    parts_.pipeline.add(
        std::make_unique<WriteJob>([](Workspace&) { return Result<>{}; }, [](const Result<>&) {}, false));
    return;
  }
  for (const auto& [saga, order] : parts_.deployments.orders()) {
    if (resumeAt_ > now || std::ranges::count(news.granted, ticketForDuty(dutyToMigrate(saga))) == 0) continue;
    if (parts_.migrator.resume(order)) resumeAt_ = now + nodeLifetime;
  }
}

void Node::assignDuties(const NodeNews& news) {
  for (auto& [name, duty] : duties_) {
    const bool isMine = std::ranges::count(news.granted, ticketForDuty(dutyToFollow(name))) > 0;
    if (std::exchange(duty.isMine, isMine) == isMine) continue;
    const auto cursor = std::ranges::find(news.cursors, name, &FeedCursor::subscriber);
    duty.listener(isMine, cursor == news.cursors.end() ? std::nullopt : std::optional{cursor->after});
  }
}

void Node::catchUp() {
  if (std::exchange(isCatchingUp_, true)) return;
  coordinator_.reread(link_.expect<Opening>([this](const Result<Opening>& opening) {
    isCatchingUp_ = false;
    if (!contention_.isOutdated()) return;
    const Result<> adopted = opening ? parts_.deployments.adopt(*opening) : opening.problem();
    if (!adopted) return parts_.pipeline.failEverything(adopted.problem());
    parts_.workspace.cache.useSalt(opening->salt);
    contention_.caughtUp();
  }));
}

}  // namespace skald
