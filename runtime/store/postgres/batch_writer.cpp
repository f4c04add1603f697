#include "runtime/store/postgres/batch_writer.hpp"

#include <algorithm>

#include "runtime/engine/leases.hpp"
#include "runtime/store/postgres/schema.hpp"

namespace skald::postgres {
namespace {

constexpr std::string_view uniqueViolation = "23505";
constexpr std::optional<std::int64_t> noNumber;
constexpr std::optional<std::string_view> noBytes;

Records instanceRecords(const std::vector<std::pair<std::size_t, const InstanceWrite*>>& writes) {
  Records records;
  for (const auto& [unit, write] : writes) {
    const InstanceRow& row = write->row;
    records.add(unit, write->expectedStamp, row.serial, row.stamp, row.revision, row.startedAt, row.updatedAt,
                row.enteredAt, row.wakeAt == never ? std::nullopt : std::optional{row.wakeAt}, row.version, row.status,
                row.flags, row.erased, row.address.saga, row.address.key, row.state, row.body);
  }
  return records;
}

Records namedValues(const std::map<std::string, std::string>& values) {
  Records records;
  for (const auto& [name, value] : values) records.add(name, value);
  return records;
}

auto primaryKeyOf(const std::pair<std::size_t, const OutboxRow*>& placed) {
  const OutboxKey& key = placed.second->key;
  return std::tie(key.serial, key.number, key.queuedAt, key.queue, placed.first);
}

struct OutboxRecords {
  Records withdrawn, removed, queued;
};

/// `rows` are sorted. Of several with one key, the last counts.
OutboxRecords outboxRecords(const std::vector<std::pair<std::size_t, const OutboxRow*>>& rows, bool replacesRows) {
  OutboxRecords records;
  std::string message;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const OutboxRow& row = *rows[index].second;
    const OutboxKey& key = row.key;
    if (index + 1 < rows.size() && rows[index + 1].second->key == key) continue;
    const bool isOver = row.answered || row.message;
    if (!isOver) records.withdrawn.add(key.serial, key.number, key.queuedAt, false, key.queue);
    if (!row.message || replacesRows) records.removed.add(key.serial, key.number, key.queuedAt, isOver, key.queue);
    if (!row.message) continue;
    const auto undone = row.message->undoes.empty() ? std::nullopt : senderOf(row.message->undoes);
    message.clear();
    Saver{message}(*row.message);
    records.queued.add(key.serial, key.number, key.queuedAt, row.message->attempt, row.claimed,
                       undone ? std::optional{undone->serial} : std::nullopt,
                       undone ? std::optional{undone->number} : std::nullopt, key.queue, row.message->id, message);
  }
  return records;
}

}  // namespace

void BatchWriter::addRecord(std::uint64_t serial, std::uint64_t revision, const AuditRecord& record) {
  buffer_.clear();
  Saver{buffer_}(record);
  records_.add(records_.size() + notes_.size() + 1, serial, revision, buffer_);
}

void BatchWriter::addTrace(std::uint64_t serial, TraceId trace) {
  otherEntries_.add(0, serial, true, false, entryKeyOf(traceKeyOf(trace)));
}

// The function places notes before it writes instances.
void BatchWriter::addNote(const Note& note) {
  for (const std::vector<Placed>* writes : {&updated_, &created_}) {
    for (const auto& [unit, write] : *writes) {
      if (write->row.address == note.address)
        return addRecord(write->row.serial, write->row.revision, note.at(write->row));
    }
  }
  notes_.add(records_.size() + notes_.size() + 1, note.address.saga, note.address.key, packed(note.record));
}

void BatchWriter::addEntries(std::size_t position, const Unit& unit) {
  for (const bool adds : {false, true}) {
    for (const InstanceWrite& write : unit.instances) {
      for (const IndexEntry& entry : adds ? write.indexed : write.unindexed) {
        // A value that stops being shared must be gone before it is taken.
        const bool isSole = entry.unique || (!adds && std::ranges::any_of(write.indexed, &IndexEntry::unique));
        Records& entries = entry.live && isSole ? soleEntries_ : otherEntries_;
        entries.add(position, write.row.serial, adds, entry.live, entryKeyOf(entry.key));
      }
    }
  }
}

void BatchWriter::addLetters(std::size_t position, const Unit& unit) {
  for (const std::string& id : unit.removedDeadLetters) {
    letters_.add(position, noNumber, noNumber, noNumber, id, noBytes, noBytes, noBytes, noBytes, noBytes);
  }
  for (const auto& [address, serial, time] : unit.erasures) {
    letters_.add(position, serial, time, noNumber, noBytes, address.saga, address.key, noBytes, noBytes, noBytes);
    for (Event& event : events_) event.isErased = event.isErased || serialBehind(*event.message) == serial;
  }
  for (const DeadLetter& letter : unit.deadLetters) {
    letters_.add(position, noNumber, letter.time, letter.kind, letter.id, letter.address.saga, letter.address.key,
                 letter.message.type, letter.problem.code,
                 packed(letter.message, letter.problem.message, letter.attempts, letter.subscriber));
  }
}

void BatchWriter::add(std::size_t position, const Unit& unit) {
  generation_ = unit.generation;
  for (const auto& [address, stamp] : unit.unchanged) unchanged_.add(position, address.saga, address.key, stamp);
  for (const InstanceWrite& write : unit.instances) {
    (write.expectedStamp == 0 ? created_ : updated_).emplace_back(position, &write);
    for (const Part& part : write.parts) parts_.add(write.row.serial, part.key, part.body);
    for (const AuditRecord& record : write.audit) addRecord(write.row.serial, write.row.revision, record);
  }
  addEntries(position, unit);
  for (const OutboxRow& row : unit.outbox) outbox_.emplace_back(outbox_.size(), &row);
  for (const Note& note : unit.notes) addNote(note);
  addLetters(position, unit);
  for (const MessagePointer& event : unit.events) events_.push_back({event});
  for (const Definition& added : unit.definitions) {
    definitions_.add(position, added.version, added.deployedAt, added.saga, added.fingerprint, added.bytecode);
  }
  for (const auto& [saga, body] : unit.settings) settings_[saga] = body;
  for (const auto& [subscriber, after] : unit.cursors) cursors_[subscriber] = after;
}

Rows BatchWriter::call(Connection& connection, NodeIdentity node, std::uint64_t drawnSerial, bool replacesRows) {
  Records events;
  for (const auto& [event, isErased] : events_) {
    const std::string content = packed(event->data, event->headers, event->conversationId, event->tracestate);
    events.add(events.size() + 1, serialBehind(*event), packed(erasedEvent(*event)),
               isErased ? noBytes : std::optional<std::string_view>{content});
  }
  std::uint64_t highestSerial = 0;
  for (const auto& [unit, write] : created_) highestSerial = std::max(highestSerial, write->row.serial);
  const OutboxRecords outbox = outboxRecords(outbox_, replacesRows);
  return connection.run(
      "SELECT * FROM store_batch($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, "
      "$20)",
      node.id, node.token, generation_, highestSerial > drawnSerial ? highestSerial : 0, unchanged_,
      instanceRecords(updated_), instanceRecords(created_), parts_, soleEntries_, otherEntries_, outbox.withdrawn,
      outbox.removed, outbox.queued, records_, notes_, events, letters_, definitions_, namedValues(settings_),
      namedValues(cursors_));
}

std::vector<BatchWriter::Refusal> BatchWriter::send(Connection& connection, NodeIdentity node,
                                                    std::uint64_t drawnSerial) {
  // Nodes that lock rows in one order do not deadlock.
  std::ranges::sort(updated_, {}, [](const Placed& placed) { return placed.second->row.serial; });
  std::ranges::sort(created_, {}, [](const Placed& placed) -> const Address& { return placed.second->row.address; });
  std::ranges::sort(outbox_, {}, primaryKeyOf);
  // An outbox row hardly ever replaces another, so the first try does not look for one.
  Rows rows = [&] {
    try {
      return call(connection, node, drawnSerial, false);
    } catch (const Failure& failure) {
      if (failure.state != uniqueViolation) throw;
    }
    return call(connection, node, drawnSerial, true);
  }();
  std::vector<Refusal> refusals;
  while (rows.next()) {
    Refusal& refusal = refusals.emplace_back();
    rows.read(refusal.unit, refusal.status, refusal.followsOthers);
  }
  return refusals;
}

std::vector<CommitStatus> commitUnits(Connection& connection, NodeIdentity node, std::uint64_t drawnSerial,
                                      const std::vector<Unit>& units) {
  constexpr int exactRounds = 4;
  std::vector statuses(units.size(), CommitStatus::Ok);
  for (int round = 0; std::ranges::count(statuses, CommitStatus::Ok) > 0; ++round) {
    BatchWriter writer;
    for (std::size_t unit = 0; unit < units.size(); ++unit) {
      if (statuses[unit] == CommitStatus::Ok) writer.add(unit, units[unit]);
    }
    const std::vector<BatchWriter::Refusal> refusals = writer.send(connection, node, drawnSerial);
    if (refusals.empty()) break;
    if (refusals.front().status == CommitStatus::Outdated) return std::vector(units.size(), CommitStatus::Outdated);
    for (const auto& [unit, status, followsOthers] : refusals) {
      statuses.at(unit) = status;
      if (followsOthers && round < exactRounds) break;
    }
  }
  return statuses;
}

}  // namespace skald::postgres
