#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/core/result.hpp"
#include "runtime/engine/records.hpp"

namespace skald {

template <class T = std::monostate>
using Callback = std::function<void(Result<T>)>;

struct InstanceWrite {
  InstanceRow row;
  std::uint64_t expectedStamp = 0;  // 0 creates it
  std::vector<Part> parts;
  std::vector<IndexEntry> unindexed;
  std::vector<IndexEntry> indexed;
  std::vector<AuditRecord> audit;
};

/// Changes that are stored together or not at all.
struct Unit {
  /// Rows that were read and not changed, with their stamps (0 for none). Only a shared store is given these, and
  /// answers `Conflict` if one differs.
  std::vector<std::pair<Address, std::uint64_t>> unchanged;
  std::vector<InstanceWrite> instances;         // all `unindexed` entries go before any `indexed` one comes
  std::vector<OutboxRow> outbox;                // in order
  std::vector<MessagePointer> events;           // appended to the feed
  std::vector<DeadLetter> deadLetters;          // after the removals; each replaces any with its id
  std::vector<std::string> removedDeadLetters;  // a conflict if one is not there
  std::vector<Definition> definitions;          // a conflict if one is there
  std::vector<FeedCursor> cursors;              // each replaces its subscriber's
  std::vector<StoredSettings> settings;         // each replaces those of its saga
  std::vector<Erasure> erasures;                // before the events and dead letters are added
  std::vector<Note> notes;                      // after the instances
  /// Unless it is 0, a shared store answers `Outdated` if its own differs. All units of a batch have the same.
  std::uint64_t generation = 0;

  [[nodiscard]] bool hasOnlyInstancesAndOutbox() const {
    return events.empty() && deadLetters.empty() && removedDeadLetters.empty() && definitions.empty() &&
           cursors.empty() && settings.empty() && erasures.empty() && notes.empty();
  }
};

enum class CommitStatus : std::uint8_t {
  Ok,        // on disk
  Conflict,  // an instance is not at its expected stamp
  KeyTaken,  // an address, serial or live unique value belongs to another instance
  Unknown,   // it may or may not be stored
  Outdated,  // another engine has changed the definitions or settings
};

using Batch = std::shared_ptr<const std::vector<Unit>>;

struct LoadRequest {
  std::vector<Address> addresses;
  std::vector<std::uint64_t> serials;
  std::vector<IndexKey> lookups;
};

/// Each list answers the one in the request, in order.
struct Loaded {
  std::vector<std::optional<StoredInstance>> byAddress;
  std::vector<std::optional<StoredInstance>> bySerial;
  std::vector<std::vector<std::string>> holders;  // the keys of the instances with a live entry
  std::vector<std::uint64_t> freshSerials;        // one for each address that is not stored, never given out before
};

struct DueInstances {
  std::vector<std::uint64_t> serials;  // earliest first
  Instant next = never;                // the earliest `wakeAt` of all the others
};

struct Opening {
  std::uint64_t generation = 0;  // of a shared store: one more for each batch that stores definitions or settings
  std::vector<Definition> definitions;
  std::vector<FeedCursor> cursors;
  std::string feedEnd;  // the cursor after the last event
  std::vector<StoredSettings> settings;
  std::uint64_t salt = 0;  // random and new with each restore from a backup; 0 until the first
};

/// A cursor is opaque, and empty for the start. One that the store did not give is the problem `invalid_cursor`.
struct PageRequest {
  std::string after;
  std::size_t limit = 100;
  bool newestFirst = false;  // for instances and dead letters; a cursor serves only the order that gave it
};

template <class T>
struct Page {
  std::vector<T> items;
  std::string next;  // where to go on; the feed always has one, other lists none at their end
};

/// Empty members match anything. Absent instances never match.
struct InstanceFilter {
  std::string saga;
  std::vector<std::string> states;
  std::optional<Status> status;
  std::optional<IndexKey> indexed;  // live or not
  std::vector<std::uint32_t> versions;
  bool liveOnly = false;
  Flags flags = 0;               // it has all of them
  bool erasable = false;         // it has finished, and is not erased
  Instant restingSince = never;  // it has been in its state since then or, once finished, has had no step
  std::optional<std::vector<Address>> addresses;  // it is at one of these
  /// One of its steps was in this trace: it has an entry, not live, for `traceKeyOf(trace)`, or it has the serial
  /// `serialBehind(trace)` and `hasBegun` holds for its row.
  std::optional<TraceId> trace;

  bool operator==(const InstanceFilter&) const = default;
  /// By these four alone.
  [[nodiscard]] bool admits(std::string_view ofSaga, std::uint32_t version, std::string_view state, Status is) const {
    return is != Status::Absent && is == status.value_or(is) && (!liveOnly || isLive(is)) &&
           (saga.empty() || saga == ofSaga) && (versions.empty() || std::ranges::count(versions, version) > 0) &&
           (states.empty() || std::ranges::count(states, state) > 0);
  }
  /// By all but `indexed` and `trace`.
  [[nodiscard]] bool admits(const InstanceRow& row) const {
    return admits(row.address.saga, row.version, row.state, row.status) && (row.flags & flags) == flags &&
           (!erasable || (isFinished(row.status) && !row.erased)) &&
           (isFinished(row.status) ? row.updatedAt : row.enteredAt) <= restingSince &&
           (!addresses || std::ranges::count(*addresses, row.address) > 0);
  }
  /// Whether saga, version, state and status decide, so that `Totals` can count the matches.
  [[nodiscard]] bool followsTotals() const {
    return !indexed && flags == 0 && !erasable && restingSince == never && !addresses && !trace;
  }
};

/// How many instances one version has.
struct Headcount {
  std::uint64_t live = 0;
  std::uint64_t finished = 0;

  void add(Status status, std::uint64_t count = 1) { (isLive(status) ? live : finished) += count; }
};
using Census = std::map<std::pair<std::string /*saga*/, std::uint32_t /*version*/>, Headcount>;

struct DeadLetterFilter {
  std::string saga;
  std::string key;
  std::string type;
  std::string code;
  Instant madeBy = never;
};

/// What a store holds, as of one moment. Nothing is listed with a count of 0.
struct Totals {
  struct Instances {
    std::string saga;
    std::uint32_t version = 0;
    std::string state;
    Status status = Status::Running;
    std::uint64_t count = 0;

    bool operator==(const Instances&) const = default;
  };
  struct Queue {
    std::string name;
    std::uint64_t length = 0;
    Instant oldest;

    bool operator==(const Queue&) const = default;
  };

  std::vector<Instances> instances;  // in the order of their members, as are the queues
  std::vector<Queue> queues;
  std::uint64_t deadLetters = 0;

  bool operator==(const Totals&) const = default;
};

class Coordinator;

/// Where an engine keeps everything. Each callback runs once, later, on the engine's thread, and sees at least every
/// commit whose callback ran before the request was made, and nothing that is not on disk.
/// `load`, `commit`, `due` and `claim` call back in the order in which they took effect, except that a load need not
/// be in order with a commit that is under way.
class Store {
 public:
  virtual ~Store() = default;

  /// Null unless other engines may use the store at the same time.
  [[nodiscard]] virtual Coordinator* coordinator() { return nullptr; }

  /// Begins a new engine's use: the claims on outbox rows that were made through this object, or by engines
  /// that are gone, are void.
  virtual void open(Callback<Opening> done) = 0;
  virtual void load(LoadRequest request, Callback<Loaded> done) = 0;
  /// Answers for each unit, in order; no two units touch one instance. A problem means that the store is out of
  /// order, and that the whole batch may or may not be stored.
  virtual void commit(Batch batch, Callback<std::vector<CommitStatus>> done) = 0;
  virtual void due(Instant until, std::size_t max, Callback<DueInstances> done) = 0;
  /// Takes the first unclaimed rows of a queue: none only if there are none, and few enough to fit in `maxBytes`,
  /// but at least one.
  virtual void claim(std::string queue, std::size_t max, std::size_t maxBytes,
                     Callback<std::vector<OutboxRow>> done) = 0;

  /// Must be quick however many instances and commands there are.
  virtual void totals(Callback<Totals> done) = 0;

  // Reading, oldest first. A page may end early to bound its size or the work to find it.
  /// The rows have no bodies. A filter that `followsTotals` must be quick even if few of millions match.
  virtual void instances(InstanceFilter filter, PageRequest page, Callback<Page<InstanceRow>> done) = 0;
  /// It may look at every instance, but holds up no load or commit.
  virtual void census(InstanceFilter filter, Callback<Census> done) = 0;
  /// The problem is `not_found` if the address has no row.
  virtual void history(Address address, PageRequest page, Callback<Page<AuditRecord>> done) = 0;
  virtual void events(PageRequest page, Callback<Page<std::pair<std::string /*cursor after it*/, Message>>> done) = 0;
  virtual void deadLetters(DeadLetterFilter filter, PageRequest page, Callback<Page<DeadLetter>> done) = 0;
  virtual void deadLetter(std::string id, Callback<std::optional<DeadLetter>> done) = 0;
  /// The `max` largest groups, largest first.
  virtual void deadLetterGroups(DeadLetterFilter filter, std::size_t max,
                                Callback<std::vector<DeadLetterGroup>> done) = 0;
  /// The records of all instances, in the order of their commits.
  virtual void auditTrail(PageRequest page, Callback<Page<AuditEntry>> done) = 0;
};

/// A copy of a store at one moment.
struct Backup {
  std::string id;
  std::uint64_t bytes = 0;
};

/// A store on a disk, with the upkeep that the engine has no part in.
class DurableStore : public Store {
 public:
  /// A problem from the time that a write fails until one succeeds.
  virtual void checkWritable(Callback<> done) = 0;
  /// Leaves nothing of what was removed in the store's files, if an erasure that was made by `erasedBy` has not been
  /// scrubbed, or in any case if that is `never`. It also drops the backup. Gives whether it did anything.
  virtual void scrub(Instant erasedBy, Callback<bool> done) = 0;

  /// Commits go on meanwhile. It replaces the earlier backup, whose id then gives `not_found`.
  virtual void makeBackup(Callback<Backup> done) = 0;
  /// Some bytes from `offset` on; none at the end.
  virtual void readBackup(std::string id, std::uint64_t offset, Callback<std::string> done) = 0;
  virtual void dropBackup(std::string id, Callback<> done) = 0;
};

}  // namespace skald
