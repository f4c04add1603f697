#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/container/deque.hpp>
#include <map>

#include "runtime/engine/effects.hpp"
#include "runtime/engine/jobs/routing.hpp"
#include "runtime/engine/jobs/stepper.hpp"
#include "runtime/engine/jobs/submission_job.hpp"
#include "runtime/engine/lookups.hpp"
#include "runtime/engine/warming.hpp"

namespace skald {
namespace {

constexpr std::size_t targetsLoadedAhead = 1024;
constexpr std::size_t holdersRemembered = 100;

/// The message's way into one saga.
struct Leg {
  Destination destination;
  RowPointer row;  // the instance, or the waiting room
  HoldersPointer holders;
  RowPointer likelyHolder;
  // With a lookup, once the job has come to this leg:
  std::optional<std::vector<std::string>> targets;
  boost::container::deque<RowPointer> upcoming;  // unlike the standard one, it takes no memory while empty
  std::size_t requested = 0;
  bool byLookup = false;  // rather than by where it went before
  bool reached = false;
  bool isDetour = false;  // the route of another version, which only finds instances that exist
};

/// The outcome overall is the best that any instance gave.
int rankOf(Outcome outcome) {
  constexpr std::array ranks{0, 2, 1, 4, 3};  // applied, deferred, duplicate, rejected, ignored
  return ranks.at(static_cast<std::size_t>(outcome));
}

/// A holder that has applied the message. Beside other nodes a job may restart at any time, and one with many holders
/// would never end if it began with the first again.
struct Visit {
  std::shared_ptr<bool> isStored;
  Waiters::Watched instance;
};

struct MessageProgress {
  bool planned = false;
  std::vector<Leg> legs;
  std::size_t nextLeg = 0;
  Stepper stepper;
  std::vector<std::pair<Address, Problem>> refusals;
  const Versions* detoured = nullptr;  // the saga in which a detour has found an instance
  bool recorded = false;               // some row has given it an outcome
  Result<Receipt> result;
  std::vector<Waiters::Watched> watched;
};

class MessageJob final : public SubmissionJob<MessageProgress> {
 public:
  explicit MessageJob(Submission&& submission) : SubmissionJob{std::move(submission)} {}

  bool prefetch(Workspace& workspace) override {
    plan(workspace);
    bool ready = true;
    for (Leg& leg : progress_.legs) ready = prefetch(workspace, leg) && ready;
    return ready;
  }

  bool execute(Workspace& workspace) override {
    plan(workspace);
    // Waiting for all first keeps the steps of several sagas in one unit.
    if (!std::ranges::all_of(progress_.legs, isLoaded)) return false;
    for (; progress_.nextLeg < progress_.legs.size(); ++progress_.nextLeg) {
      if (!progress_.stepper.releaseHeld(workspace) || !travel(workspace, progress_.legs[progress_.nextLeg]))
        return false;
    }
    if (!progress_.stepper.releaseHeld(workspace)) return false;
    conclude(workspace);
    return true;
  }

  void finish(Workspace& workspace) override {
    Result<Receipt>& result = progress_.result;
    const bool waits =
        submission_.waitFor == Wait::For::Final || (submission_.waitFor == Wait::For::Reply && isCommand_);
    if (!result || !waits || result->error) return submission_.done(std::move(result));
    workspace.waiters.add(std::move(*result), std::move(progress_.watched), submission_.waitFor, submission_.waitUntil,
                          std::move(submission_.done));
  }

  [[nodiscard]] bool givesWay() const override {
    if (holdsBatchOpen() || progress_.nextLeg >= progress_.legs.size()) return false;
    const Leg& leg = progress_.legs[progress_.nextLeg];
    return leg.targets && leg.requested < leg.targets->size();
  }

 private:
  static bool isLoaded(const Leg& leg) { return leg.row->loaded && (!leg.holders || leg.holders->loaded); }

  void plan(Workspace& workspace) {
    if (std::exchange(progress_.planned, true)) return;
    Message& message = *submission_.message;
    progress_.result->id = message.id;
    const Catalog::Topic* topic = workspace.catalog->topic(message.type);
    if (topic == nullptr) {
      progress_.refusals.emplace_back(Address{}, unknownType(*workspace.catalog, message.type));
      return;
    }
    message.type = topic->wireName;
    isCommand_ = topic->kind == MessageKind::Command;
    isReply_ = topic->kind == MessageKind::Reply;
    for (const Catalog::Listener& listener : topic->listeners) {
      const std::string& saga = listener.saga->current().saga;
      if (!submission_.only().saga.empty() && submission_.only().saga != saga) continue;
      auto destination = route(listener, submission_.message);
      if (!destination) {
        progress_.refusals.emplace_back(Address{saga}, destination.problem());
        continue;
      }
      for (Destination& other : otherRoutes(listener, *destination))
        addLeg(workspace, std::move(other)).isDetour = true;
      addLeg(workspace, std::move(*destination));
    }
    if (isConditional() && topic->listeners.size() > 1) {
      progress_.legs.clear();
      progress_.refusals = {{Address{}, severalInstances()}};
    }
  }

  Leg& addLeg(Workspace& workspace, Destination destination) {
    Leg& leg = progress_.legs.emplace_back(Leg{std::move(destination)});
    leg.destination.arrival.replayed = submission_.isReplay();
    leg.row = workspace.cache.row(leg.destination.address);
    if (leg.destination.lookup) leg.holders = workspace.cache.holders(*leg.destination.lookup);
    return leg;
  }

  [[nodiscard]] bool isConditional() const { return submission_.message->ifRevision && !submission_.isReplay(); }
  [[nodiscard]] Problem severalInstances() const {
    return {"invalid_message", fmt::format("this {} goes to several instances, so it cannot expect one revision",
                                           submission_.message->type)};
  }

  bool prefetch(Workspace& workspace, Leg& leg) {
    if (!isLoaded(leg)) return false;
    if (!leg.holders) return progress_.stepper.prefetch(workspace, keyed(leg), leg.destination.arrival);
    // A guess: who holds the value may change before the job's turn comes.
    if (leg.holders->stored.size() == 1) {
      leg.likelyHolder = workspace.cache.row({leg.destination.lookup->saga, leg.holders->stored.front()});
    }
    return true;
  }

  static Row& keyed(const Leg& leg) {
    if (leg.row->instance.key.isNone()) leg.row->instance.key = leg.destination.key;
    return *leg.row;
  }

  bool travel(Workspace& workspace, Leg& leg) {
    if (leg.holders && isConditional() && leg.holders->keys().size() > 1) {
      progress_.refusals.emplace_back(Address{}, severalInstances());
      return true;
    }
    if (leg.holders && !travelToHolders(workspace, leg)) return false;
    const Instance& instance = leg.row->instance;
    if (leg.isDetour) {
      const bool isOnThatVersion = instance.run != 0 && instance.version == leg.destination.arrival.decodedBy->version;
      if (!leg.reached && !isOnThatVersion) return true;
      progress_.detoured = leg.row->versions;
    }
    if (leg.reached) {
      rememberTargets(workspace, leg);
      return true;
    }
    if (instance.run == 0 && progress_.detoured == leg.row->versions) return true;
    if (leg.holders) workspace.batch.use(leg.holders->changes, true);
    keyed(leg);
    return deliver(workspace, leg.row, leg.destination.arrival);
  }

  bool travelToHolders(Workspace& workspace, Leg& leg) {
    if (!leg.targets) {
      chooseTargets(leg);
      if (leg.byLookup && !visits_.empty()) skipVisited(leg);
    }
    const IndexKey& value = *leg.destination.lookup;
    for (; leg.requested < leg.targets->size() || !leg.upcoming.empty(); leg.upcoming.pop_front()) {
      for (; leg.requested < leg.targets->size() && leg.upcoming.size() < targetsLoadedAhead; ++leg.requested) {
        leg.upcoming.push_back(workspace.cache.row({value.saga, (*leg.targets)[leg.requested]}));
      }
      warmAhead(leg.upcoming, 0, [](const RowPointer& next, std::size_t depth) { skald::warm(*next, depth); });
      const RowPointer& row = leg.upcoming.front();
      if (!progress_.stepper.releaseHeld(workspace) || !row->loaded || workspace.batch.isFull()) return false;
      const bool holds =
          std::ranges::any_of(row->index, [&](const IndexEntry& entry) { return entry.live && entry.key == value; });
      if (leg.byLookup && !holds && !row->damage) {
        workspace.batch.use(row);  // another engine has moved it on since the lookup
        continue;
      }
      if (!deliver(workspace, row, leg.destination.arrival)) return false;
      leg.reached = true;
      if (workspace.cache.isShared() && leg.targets->size() > holdersRemembered) noteVisit(workspace, value, *row);
    }
    return true;
  }

  void noteVisit(Workspace& workspace, const IndexKey& value, const Row& row) {
    const std::vector<InstanceOutcome>& outcomes = progress_.result->instances;
    if (isCommand_ || outcomes.empty() || outcomes.back().address != row.address) return;
    if (outcomes.back().outcome != Outcome::Applied) return;
    Visit& visit = visits_[value][row.address.key] = {std::make_shared<bool>(), {row.instance.serial, outcomes.back()}};
    workspace.batch.notify(notice::Stored{visit.isStored});
  }

  void skipVisited(Leg& leg) {
    std::map<std::string, Visit>& visits = visits_[*leg.destination.lookup];
    std::erase_if(visits, [](const auto& entry) { return !*entry.second.isStored; });
    if (visits.empty()) return;
    std::vector<std::string> targets;
    Receipt& receipt = *progress_.result;
    for (const auto& [key, visit] : visits) {
      targets.push_back(key);
      receipt.instances.push_back(visit.instance.latest);
      if (submission_.waits()) progress_.watched.push_back(visit.instance);
    }
    leg.requested = targets.size();
    std::ranges::copy_if(*leg.targets, std::back_inserter(targets),
                         [&](const auto& key) { return !visits.contains(key); });
    leg.targets = std::move(targets);
    leg.reached = progress_.recorded = true;
    receipt.outcome = Outcome::Applied;
    receipt.error.reset();
    receipt.earlier.reset();
  }

  /// A repeat goes where it went before, whoever holds the value now.
  void chooseTargets(Leg& leg) const {
    const std::optional<Marker> marker = leg.row->instance.markers.find(submission_.message->id);
    if (!submission_.only().key.empty()) {
      leg.targets = std::vector{submission_.only().key};
    } else if (marker && !(marker->outcome == Outcome::Rejected && submission_.isReplay())) {
      leg.targets = marker->holders;
    } else {
      leg.targets = leg.holders->keys();
      leg.byLookup = true;
    }
  }

  void rememberTargets(Workspace& workspace, Leg& leg) const {
    workspace.batch.use(leg.row);
    if (!leg.byLookup || !submission_.hasOwnId || leg.row->damage) return;
    leg.targets->resize(std::min(leg.targets->size(), holdersRemembered));
    leg.row->instance.markers.set(submission_.message->id, {.holders = std::move(*leg.targets)});
    leg.row->changed = true;
  }

  bool deliver(Workspace& workspace, const RowPointer& row, const Arrival& arrival) {
    auto decision = progress_.stepper.advance(workspace, row, arrival);
    if (!decision) return false;
    if (decision->refused) {
      progress_.refusals.emplace_back(row->address, std::move(*decision->error));
    } else {
      report(*row, *decision);
    }
    return true;
  }

  void report(const Row& row, Decision& decision) {
    Receipt& receipt = *progress_.result;
    if (decision.error) {
      receipt.refusedBy.push_back(isWaitingRoom(row.address) ? Address{std::string{sagaOf(row.address)}} : row.address);
    }
    if (!std::exchange(progress_.recorded, true) || rankOf(decision.outcome) < rankOf(receipt.outcome)) {
      receipt.outcome = decision.outcome;
      receipt.error = std::move(decision.error);
      receipt.earlier = decision.earlier ? std::optional{decision.earlier->outcome} : std::nullopt;
    }
    if (const auto marker = isCommand_ ? row.instance.markers.find(receipt.id) : std::nullopt)
      receipt.response = marker->response;

    InstanceOutcome outcome = outcomeAt(row, decision.outcome);
    const Outcome effective = decision.earlier ? decision.earlier->outcome : decision.outcome;
    const bool mayStart = effective == Outcome::Deferred && !row.instance.key.isNone();
    if (submission_.waits() && (outcome.status != Status::Absent || mayStart)) {
      progress_.watched.push_back({row.instance.serial, outcome});
    }
    if (decision.earlier) {
      outcome.state = std::move(decision.earlier->state);
      outcome.status = decision.earlier->status;
      outcome.revision = decision.earlier->revision;
    }
    if (outcome.status != Status::Absent) receipt.instances.push_back(std::move(outcome));
  }

  /// The sender is refused only if nothing took the message. Otherwise it cannot be asked to correct it, so each saga
  /// that it does not fit gets a dead letter.
  void conclude(Workspace& workspace) {
    const Message& message = *submission_.message;
    if (!progress_.recorded && !progress_.refusals.empty()) {
      progress_.result = std::move(progress_.refusals.front().second);
      if (submission_.misfit == Misfit::Quarantine) quarantine(workspace, {}, message, progress_.result.problem());
    } else if (!progress_.recorded) {
      progress_.result->outcome = Outcome::Rejected;
      progress_.result->error =
          isReply_ ? Problem{"ambiguous_reply", fmt::format("{} needs `replyTo`, the id of its call", message.type)}
                   : Problem{"not_handled", fmt::format("no saga handles {}", message.type)};
      bury(workspace, {}, message, *progress_.result->error);
    } else {
      for (auto& [address, problem] : progress_.refusals)
        bury(workspace, std::move(address), message, std::move(problem));
    }
    submission_.settle(workspace, progress_.result ? nullptr : &progress_.result.problem(), isCommand_);
    progress_.legs.clear();
  }

  std::map<IndexKey, std::map<std::string, Visit>> visits_;
  bool isCommand_ = false;
  bool isReply_ = false;
};

}  // namespace

std::unique_ptr<Job> makeMessageJob(Submission&& submission) {
  return std::make_unique<MessageJob>(std::move(submission));
}

}  // namespace skald
