#include "runtime/engine/batch.hpp"

#include <algorithm>

#include "runtime/engine/flags.hpp"
#include "runtime/engine/instance_codec.hpp"
#include "runtime/engine/jobs/job.hpp"
#include "runtime/engine/warming.hpp"

namespace skald {
namespace {

/// A wake-up that comes early does no harm, so one that only moves later stays, and so does its index entry.
Instant wakeToStore(const Row& row, Instant now) {
  const Instant needed = std::max(row.damage ? now : row.instance.wakeAt(), row.snoozeUntil);
  return needed == never || row.storedWake <= now ? needed : std::min(needed, row.storedWake);
}

void describe(Row& row, InstanceWrite& write, Instant now) {
  const Instance& instance = row.instance;
  const bool started = instance.run != 0;
  row.unanswered = countUnanswered(row);
  for (const AuditRecord& record : write.audit) {
    if (record.from != record.to) row.enteredAt = record.time;
  }
  InstanceRow& stored = write.row;
  stored.serial = instance.serial;
  stored.address = row.address;
  stored.version = instance.version;
  if (started) stored.state = row.versions->find(instance.version)->states[instance.state].name;
  stored.status = instance.status();
  stored.revision = instance.revision;
  stored.startedAt = started ? instance.startedAt : now;
  stored.updatedAt = started ? instance.updatedAt : now;
  stored.body = encodeInstance(instance, row.storedParts.get(), write.parts);
  stored.enteredAt = started ? std::max(row.enteredAt, instance.startedAt) : now;
  stored.flags = flagsOf(row);
  stored.erased = instance.erased;
  row.storedParts = hasParts(instance) ? std::make_unique<Instance>(instance) : nullptr;
  for (const TraceId trace : std::exchange(row.joinedTraces, {})) write.indexed.push_back({traceKeyOf(trace), false});
  if (row.index == row.storedIndex) return;
  std::ranges::copy_if(row.storedIndex, std::back_inserter(write.unindexed),
                       [&](const IndexEntry& entry) { return std::ranges::count(row.index, entry) == 0; });
  std::ranges::copy_if(row.index, std::back_inserter(write.indexed),
                       [&](const IndexEntry& entry) { return std::ranges::count(row.storedIndex, entry) == 0; });
  row.storedIndex = row.index;
}

void addWrite(Unit& unit, Row& row, Instant now) {
  InstanceWrite& write = unit.instances.emplace_back();
  write.expectedStamp = row.stamp;
  write.audit.swap(row.audit);
  if (row.damage) {
    write.row = *row.damagedRow;
  } else {
    describe(row, write, now);
  }
  row.weigh();
  write.row.stamp = ++row.stamp;
  row.storedWake = write.row.wakeAt = wakeToStore(row, now);
}

/// A letter that could not be read did not know its instance or its type's own spelling, so its id may differ.
bool isRefusalOf(const DeadLetter& replayed, const DeadLetter& letter) {
  const bool wasUnread = replayed.kind == DeadLetter::Kind::Quarantined || !replayed.message.replyTo.empty();
  return letter.kind != DeadLetter::Kind::Command &&
         (letter.id == replayed.id || (wasUnread && letter.message.id == replayed.message.id));
}

/// A letter that is refused again keeps the message as it first came, and lists each refusal as an attempt.
void inherit(const DeadLetter& replayed, DeadLetter& again) {
  constexpr std::size_t attemptsKept = 100;
  again.message = replayed.message;
  again.attempts = replayed.attempts;
  if (again.attempts.empty()) again.attempts.push_back({1, replayed.time, replayed.problem.message});
  if (again.attempts.size() == attemptsKept) again.attempts.erase(again.attempts.begin() + 1);
  again.attempts.push_back({again.attempts.back().number + 1, again.time, again.problem.message});
}

struct AddToUnit {
  Unit& unit;

  void operator()(OutboxRow& row) const {
    unit.outbox.reserve(2);  // an answered command, and the next
    unit.outbox.push_back(std::move(row));
  }
  void operator()(MessagePointer& event) const { unit.events.push_back(std::move(event)); }
  void operator()(std::unique_ptr<DeadLetter>& letter) const { unit.deadLetters.push_back(std::move(*letter)); }
  void operator()(std::unique_ptr<FeedCursor>& cursor) const { unit.cursors.push_back(std::move(*cursor)); }
  void operator()(StoredSettings& settings) const { unit.settings.push_back(std::move(settings)); }
  void operator()(std::unique_ptr<Note>& note) const { unit.notes.push_back(std::move(*note)); }

  void operator()(RemovedDeadLetter& removed) const {
    for (DeadLetter& again : unit.deadLetters) {
      if (removed.replayed && isRefusalOf(*removed.replayed, again)) inherit(*removed.replayed, again);
    }
    unit.removedDeadLetters.push_back(std::move(removed.id));
  }

  /// The store erases what it had before this unit, so what the unit has made so far is erased here.
  void operator()(std::unique_ptr<Erasure>& erasure) const {
    std::erase_if(unit.deadLetters, [&](const DeadLetter& letter) { return letter.address == erasure->address; });
    for (MessagePointer& event : unit.events) {
      if (serialBehind(*event) == erasure->serial) event = std::make_shared<const Message>(erasedEvent(*event));
    }
    unit.erasures.push_back(std::move(*erasure));
  }

  void operator()(std::unique_ptr<Definition>& definition) const { unit.definitions.push_back(std::move(*definition)); }
};

}  // namespace

OpenBatch::OpenBatch() = default;
OpenBatch::~OpenBatch() = default;

GroupId OpenBatch::current() {
  if (current_ == noGroup) current_ = parents_.emplace_back(static_cast<GroupId>(parents_.size()));
  return current_;
}

GroupId OpenBatch::rootOf(GroupId group) {
  while (parents_[group] != group) group = parents_[group] = parents_[parents_[group]];
  return group;
}

void OpenBatch::join(GroupId& member) {
  const GroupId mine = rootOf(current());
  if (member == noGroup) member = mine;
  const GroupId theirs = rootOf(member);
  parents_[std::max(mine, theirs)] = std::min(mine, theirs);
}

void OpenBatch::use(const RowPointer& row) {
  if (row->group == noGroup) content_.rows.emplace_back(current(), row);
  join(row->group);
}

void OpenBatch::use(const std::shared_ptr<HolderChanges>& holders, bool dependsOnIt) {
  content_.holders.push_back(holders);
  if (dependsOnIt) join(holders->group);
}

void OpenBatch::write(Write&& write, std::size_t bytes) {
  bytes_ += bytes;
  writes_.emplace_back(current(), std::move(write));
}

void OpenBatch::notify(Notice&& notice) { content_.notices.emplace_back(current(), std::move(notice)); }

void OpenBatch::finish(std::unique_ptr<Job> job) {
  bytes_ += job->weight();
  content_.jobs.emplace_back(current(), std::move(job));
  current_ = noGroup;
}

bool OpenBatch::isFull() const {
  constexpr std::size_t mostJobsOrRows = 4096;
  constexpr std::size_t mostBytes = std::size_t{32} << 20U;
  return content_.jobs.size() >= mostJobsOrRows || content_.rows.size() >= mostJobsOrRows || bytes_ >= mostBytes;
}

SealedBatch OpenBatch::seal(Instant now, bool checkUnchanged) {
  std::vector<Unit>& units = *content_.units;
  std::vector<GroupId> unitOf(parents_.size());
  GroupId count = 0;
  for (GroupId group = 0; group < parents_.size(); ++group) {
    const GroupId root = rootOf(group);
    unitOf[group] = root == group ? count++ : unitOf[root];
  }
  units.resize(count);
  if (current_ != noGroup) content_.unfinished = unitOf[current_];
  content_.writes = !writes_.empty();
  for (auto& [group, write] : writes_) std::visit(AddToUnit{units[unitOf[group]]}, write);
  for (auto& [group, job] : content_.jobs) group = unitOf[group];
  for (auto& [group, notice] : content_.notices) group = unitOf[group];
  for (std::size_t index = 0; index < content_.rows.size(); ++index) {
    warmAhead(content_.rows, index, [](const auto& next, std::size_t depth) { warm(*next.second, depth); });
    auto& [group, row] = content_.rows[index];
    group = unitOf[group];
    if (row->changed) {
      addWrite(units[group], *row, now);
    } else if (checkUnchanged) {
      units[group].unchanged.emplace_back(row->address, row->stamp);
    }
    content_.writes = content_.writes || row->changed || checkUnchanged;
  }
  return abandon();
}

SealedBatch OpenBatch::abandon() {
  for (const auto& [group, row] : content_.rows) {
    row->group = noGroup;
    row->changed = false;
  }
  for (const auto& holders : content_.holders) holders->group = noGroup;
  parents_.clear();
  writes_.clear();
  current_ = noGroup;
  bytes_ = 0;
  SealedBatch next;
  next.jobs.reserve(content_.jobs.size());
  next.rows.reserve(content_.rows.size());
  next.notices.reserve(content_.notices.size());
  return std::exchange(content_, std::move(next));
}

}  // namespace skald
