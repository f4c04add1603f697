#include "runtime/sim/memory_store.hpp"

#include <algorithm>
#include <charconv>
#include <ranges>

namespace skald {
namespace {

/// Pages through positions `0` to `end`, or back. `itemAt` gives the item at a position, or nothing to pass over it.
template <class T, class ItemAt>
Result<Page<T>> pageOf(const PageRequest& request, std::size_t end, ItemAt itemAt) {
  std::size_t position = request.newestFirst ? end - 1 : 0;
  const char* last = request.after.data() + request.after.size();
  const auto parsed = std::from_chars(request.after.data(), last, position);
  if (!request.after.empty() && (parsed.ec != std::errc{} || parsed.ptr != last)) {
    return Problem{"invalid_cursor", "the cursor is not one that this store gave"};
  }
  Page<T> page;
  for (; position < end; request.newestFirst ? --position : ++position) {
    std::optional<T> item = itemAt(position);
    if (!item) continue;
    if (page.items.size() == request.limit) {
      page.next = std::to_string(position);
      break;
    }
    page.items.push_back(std::move(*item));
  }
  return page;
}

bool wanted(const std::string& filter, const std::string& value) { return filter.empty() || filter == value; }

bool isWanted(const DeadLetterFilter& filter, const std::optional<DeadLetter>& letter) {
  return letter && wanted(filter.saga, letter->address.saga) && wanted(filter.key, letter->address.key) &&
         wanted(filter.type, letter->message.type) && wanted(filter.code, letter->problem.code) &&
         letter->time <= filter.madeBy;
}

}  // namespace

MemoryStore MemoryStore::connect(std::function<Instant()> databaseClock) {
  database_->clock = std::move(databaseClock);
  MemoryStore other;
  other.database_ = database_;
  other.connection_ = database_->connections++;
  return other;
}

bool MemoryStore::runPending() {
  if (pending_.empty()) return false;
  const auto request = std::move(pending_.front());
  pending_.pop_front();
  request();
  return true;
}

Opening MemoryStore::opening() {
  Opening opening{.generation = coordinator() != nullptr ? content().generation : 0,
                  .definitions = content().definitions,
                  .feedEnd = std::to_string(content().events.size()),
                  .settings = content().settings,
                  .salt = content().salt};
  for (const auto& [subscriber, after] : content().cursors) opening.cursors.push_back({subscriber, after});
  return opening;
}

void MemoryStore::open(Callback<Opening> done) {
  pending_.emplace_back([this, done = std::move(done)] {
    freeClaims(
        [&](const OutboxKey&, const Claim& claim) { return claim.claimant == connection_ && !claim.leasedUntil; });
    for (const auto& [key, message] : content().outbox) {
      if (!database_->claims.contains(key)) database_->unclaimed.insert(key);
    }
    if (database_->clock) database_->nodes[connection_].first = database_->clock();
    done(opening());
  });
}

std::optional<StoredInstance> MemoryStore::read(std::uint64_t serial) const {
  const auto found = content().instances.find(serial);
  if (found == content().instances.end()) return std::nullopt;
  StoredInstance stored{found->second.row};
  for (const auto& [key, body] : found->second.parts) stored.parts.push_back({key, body});
  return stored;
}

std::vector<std::uint64_t> MemoryStore::holders(const IndexKey& key) const {
  std::vector<std::uint64_t> serials;
  const auto end = content().index.upper_bound({key, true, UINT64_MAX});
  for (auto entry = content().index.lower_bound({key, true, 0}); entry != end; ++entry) {
    serials.push_back(std::get<2>(*entry));
  }
  return serials;
}

void MemoryStore::load(LoadRequest request, Callback<Loaded> done) {
  pending_.emplace_back([this, request = std::move(request), done = std::move(done)] {
    Loaded loaded;
    for (const Address& address : request.addresses) {
      const auto serial = content().serials.find(address);
      loaded.byAddress.push_back(serial == content().serials.end() ? std::nullopt : read(serial->second));
      if (!loaded.byAddress.back()) loaded.freshSerials.push_back(++database_->content.lastSerial);
    }
    for (const std::uint64_t serial : request.serials) loaded.bySerial.push_back(read(serial));
    for (const IndexKey& key : request.lookups) {
      auto& keys = loaded.holders.emplace_back();
      for (const std::uint64_t serial : holders(key)) keys.push_back(content().instances.at(serial).row.address.key);
    }
    done(std::move(loaded));
  });
}

std::optional<std::size_t> MemoryStore::findDeadLetter(const std::string& id) const {
  const auto& letters = content().deadLetters;
  const auto found = std::ranges::find_if(letters, [&](const auto& letter) { return letter && letter->id == id; });
  return found == letters.end() ? std::nullopt : std::optional{static_cast<std::size_t>(found - letters.begin())};
}

CommitStatus MemoryStore::check(const Unit& unit) const {
  for (const auto& [address, stamp] : unit.unchanged) {
    const auto serial = content().serials.find(address);
    if (stamp != (serial == content().serials.end() ? 0 : content().instances.at(serial->second).row.stamp)) {
      return CommitStatus::Conflict;
    }
  }
  std::set<std::pair<IndexKey, std::uint64_t>> released;
  for (const InstanceWrite& change : unit.instances) {
    const auto stored = content().instances.find(change.row.serial);
    if (isOthersTurn(change.row.address)) return CommitStatus::Conflict;
    if (change.expectedStamp == 0) {
      if (stored != content().instances.end() || content().serials.contains(change.row.address))
        return CommitStatus::KeyTaken;
    } else if (stored == content().instances.end() || stored->second.row.stamp != change.expectedStamp) {
      return CommitStatus::Conflict;
    }
    for (const IndexEntry& entry : change.unindexed) {
      if (entry.live) released.emplace(entry.key, change.row.serial);
    }
  }
  std::set<IndexKey> taken;
  for (const InstanceWrite& change : unit.instances) {
    for (const IndexEntry& entry : change.indexed) {
      if (!entry.live || !entry.unique) continue;
      const bool held = std::ranges::any_of(holders(entry.key), [&](std::uint64_t serial) {
        return serial != change.row.serial && !released.contains({entry.key, serial});
      });
      if (held || !taken.insert(entry.key).second) return CommitStatus::KeyTaken;
    }
  }
  const bool letterGone =
      std::ranges::any_of(unit.removedDeadLetters, [&](const auto& id) { return !findDeadLetter(id); });
  const bool versionThere = std::ranges::any_of(unit.definitions, [&](const Definition& added) {
    return std::ranges::any_of(content().definitions, [&](const Definition& stored) {
      return stored.saga == added.saga && stored.version == added.version;
    });
  });
  return letterGone || versionThere ? CommitStatus::Conflict : CommitStatus::Ok;
}

void MemoryStore::write(const InstanceWrite& change) {
  Content& tables = database_->content;
  const std::uint64_t serial = change.row.serial;
  Content::Row& stored = tables.instances[serial];
  tables.serials[change.row.address] = serial;
  tables.lastSerial = std::max(tables.lastSerial, serial);
  tables.wakes.erase({stored.row.wakeAt, serial});
  if (change.row.wakeAt != never) tables.wakes.emplace(change.row.wakeAt, serial);
  stored.row = change.row;
  for (const Part& part : change.parts) {
    if (part.body) {
      stored.parts[part.key] = *part.body;
    } else {
      stored.parts.erase(part.key);
    }
  }
  for (const IndexEntry& entry : change.unindexed) tables.index.erase({entry.key, entry.live, serial});
  for (const IndexEntry& entry : change.indexed) tables.index.emplace(entry.key, entry.live, serial);
  for (const AuditRecord& record : change.audit) {
    tables.trail.emplace_back(serial, stored.audit.size());
    stored.audit.push_back(record);
  }
}

void MemoryStore::write(const Note& note) {
  Content& tables = database_->content;
  const auto serial = tables.serials.find(note.address);
  if (serial == tables.serials.end()) {
    tables.trail.emplace_back(0, tables.notes.size());
    tables.notes.push_back(note.record);
    return;
  }
  Content::Row& stored = tables.instances.at(serial->second);
  tables.trail.emplace_back(serial->second, stored.audit.size());
  stored.audit.push_back(note.at(stored.row));
}

void MemoryStore::write(const Erasure& erasure) {
  for (std::optional<DeadLetter>& letter : database_->content.deadLetters) {
    if (letter && letter->address == erasure.address) letter.reset();
  }
  for (MessagePointer& event : database_->content.events) {
    if (serialBehind(*event) == erasure.serial) event = std::make_shared<const Message>(erasedEvent(*event));
  }
}

void MemoryStore::write(const OutboxRow& row) {
  const bool isShared = coordinator() != nullptr;
  database_->content.outbox.erase(row.key);
  database_->unclaimed.erase(row.key);
  if (row.message || row.answered || !isShared) database_->claims.erase(row.key);
  if (!row.message) return;
  database_->content.outbox.emplace(row.key, row.message);
  if (row.claimed && (!isShared || database_->nodes.contains(connection_))) {
    database_->claims[row.key] = {connection_, row.message};
  } else {
    database_->unclaimed.insert(row.key);
  }
}

void MemoryStore::trimQuarantine() {
  std::size_t kept = 0;
  for (auto& letter : std::views::reverse(database_->content.deadLetters)) {
    const bool isQuarantined = letter && letter->kind == DeadLetter::Kind::Quarantined;
    if (isQuarantined && ++kept > DeadLetter::mostQuarantined) letter.reset();
  }
}

void MemoryStore::write(const Unit& unit) {
  Content& tables = database_->content;
  for (const InstanceWrite& change : unit.instances) write(change);
  for (const OutboxRow& row : unit.outbox) write(row);
  for (const FeedCursor& cursor : unit.cursors) tables.cursors[cursor.subscriber] = cursor.after;
  for (const Note& note : unit.notes) write(note);
  for (const std::string& id : unit.removedDeadLetters) tables.deadLetters[*findDeadLetter(id)].reset();
  for (const Erasure& erasure : unit.erasures) write(erasure);
  tables.events.insert(tables.events.end(), unit.events.begin(), unit.events.end());
  for (const DeadLetter& letter : unit.deadLetters) {
    if (const auto earlier = findDeadLetter(letter.id)) tables.deadLetters[*earlier].reset();
    tables.deadLetters.emplace_back(letter);
    if (letter.kind == DeadLetter::Kind::Quarantined) trimQuarantine();
  }
  if (!unit.definitions.empty() || !unit.settings.empty()) ++tables.generation;
  tables.definitions.insert(tables.definitions.end(), unit.definitions.begin(), unit.definitions.end());
  for (const StoredSettings& settings : unit.settings) {
    std::erase_if(tables.settings, [&](const StoredSettings& earlier) { return earlier.saga == settings.saga; });
    tables.settings.push_back(settings);
  }
}

CommitStatus MemoryStore::commitUnit(const Unit& unit, Mishap mishap) {
  if (mishap == Mishap::Conflict) return CommitStatus::Conflict;
  const CommitStatus status = check(unit);
  if (status == CommitStatus::Ok && mishap != Mishap::Lost) write(unit);
  return mishap == Mishap::None ? status : CommitStatus::Unknown;
}

void MemoryStore::commit(Batch batch, Callback<std::vector<CommitStatus>> done) {
  pending_.emplace_back([this, batch = std::move(batch), done = std::move(done)] {
    if (outage_) return done(*outage_);
    if (!batch->empty() && batch->front().generation != 0 && batch->front().generation != content().generation) {
      return done(std::vector(batch->size(), CommitStatus::Outdated));
    }
    std::vector<CommitStatus> statuses;
    for (const Unit& unit : *batch) {
      std::optional<Unit> exposed = nextMishap_ ? std::optional{unit} : std::nullopt;
      statuses.push_back(exposed ? commitUnit(*exposed, nextMishap_(*exposed)) : commitUnit(unit, Mishap::None));
    }
    done(std::move(statuses));
  });
}

void MemoryStore::due(Instant until, std::size_t max, Callback<DueInstances> done) {
  pending_.emplace_back([this, until, max, done = std::move(done)] {
    DueInstances due;
    for (const auto& [wakeAt, serial] : content().wakes) {
      if (wakeAt > until || due.serials.size() == max) {
        due.next = wakeAt;
        break;
      }
      due.serials.push_back(serial);
    }
    done(std::move(due));
  });
}

void MemoryStore::claim(std::string queue, std::size_t max, std::size_t maxBytes,
                        Callback<std::vector<OutboxRow>> done) {
  pending_.emplace_back([this, queue = std::move(queue), max, maxBytes, done = std::move(done)] {
    std::vector<OutboxRow> rows;
    std::size_t bytes = 0;
    auto key = database_->unclaimed.lower_bound({queue, Instant::min()});
    while (key != database_->unclaimed.end() && key->queue == queue && rows.size() < max) {
      const MessagePointer& message = content().outbox.at(*key);
      if (isHeldBack(*message)) {
        ++key;
        continue;
      }
      bytes += message->weight();
      if (bytes > maxBytes && !rows.empty()) break;
      rows.push_back({*key, message, true});
      database_->claims[*key] = {connection_, message};
      key = database_->unclaimed.erase(key);
    }
    done(std::move(rows));
  });
}

bool MemoryStore::matches(const InstanceFilter& filter, const InstanceRow& row) const {
  const auto holds = [&](const IndexKey& key) {
    return content().index.contains({key, true, row.serial}) || content().index.contains({key, false, row.serial});
  };
  return filter.admits(row) && (!filter.indexed || holds(*filter.indexed)) &&
         (!filter.trace || holds(traceKeyOf(*filter.trace)) || hasBegun(row, *filter.trace));
}

void MemoryStore::instances(InstanceFilter filter, PageRequest page, Callback<Page<InstanceRow>> done) {
  pending_.emplace_back([this, filter = std::move(filter), page = std::move(page), done = std::move(done)] {
    const std::size_t end = content().instances.empty() ? 0 : content().instances.rbegin()->first + 1;
    done(pageOf<InstanceRow>(page, end, [&](std::size_t serial) -> std::optional<InstanceRow> {
      const auto found = content().instances.find(serial);
      if (found == content().instances.end() || !matches(filter, found->second.row)) return std::nullopt;
      InstanceRow row = found->second.row;
      row.body.clear();
      return row;
    }));
  });
}

void MemoryStore::census(InstanceFilter filter, Callback<Census> done) {
  pending_.emplace_back([this, filter = std::move(filter), done = std::move(done)] {
    Census census;
    for (const auto& [serial, stored] : content().instances) {
      if (matches(filter, stored.row)) census[{stored.row.address.saga, stored.row.version}].add(stored.row.status);
    }
    done(std::move(census));
  });
}

void MemoryStore::totals(Callback<Totals> done) {
  pending_.emplace_back([this, done = std::move(done)] {
    std::map<std::tuple<std::string, std::uint32_t, std::string, Status>, std::uint64_t> counts;
    for (const auto& [serial, stored] : content().instances) {
      const InstanceRow& row = stored.row;
      if (row.status != Status::Absent) ++counts[{row.address.saga, row.version, row.state, row.status}];
    }
    Totals totals;
    for (const auto& [where, count] : counts) {
      const auto& [saga, version, state, status] = where;
      totals.instances.push_back({saga, version, state, status, count});
    }
    for (const auto& [key, message] : content().outbox) {
      if (totals.queues.empty() || totals.queues.back().name != key.queue)
        totals.queues.push_back({key.queue, 0, key.queuedAt});
      ++totals.queues.back().length;
    }
    for (const auto& letter : content().deadLetters) totals.deadLetters += letter ? 1U : 0U;
    done(std::move(totals));
  });
}

void MemoryStore::history(Address address, PageRequest page, Callback<Page<AuditRecord>> done) {
  pending_.emplace_back([this, address = std::move(address), page = std::move(page), done = std::move(done)] {
    const auto serial = content().serials.find(address);
    if (serial == content().serials.end()) return done(Problem{"not_found", "there is no such instance"});
    const std::vector<AuditRecord>& audit = content().instances.at(serial->second).audit;
    done(pageOf<AuditRecord>(page, audit.size(), [&](std::size_t position) { return std::optional{audit[position]}; }));
  });
}

void MemoryStore::events(PageRequest page, Callback<Page<std::pair<std::string, Message>>> done) {
  pending_.emplace_back([this, page = std::move(page), done = std::move(done)] {
    auto found = pageOf<std::pair<std::string, Message>>(page, content().events.size(), [&](std::size_t position) {
      return std::optional{std::pair{std::to_string(position + 1), *content().events[position]}};
    });
    if (found && found->next.empty()) found->next = std::to_string(content().events.size());
    done(std::move(found));
  });
}

void MemoryStore::deadLetters(DeadLetterFilter filter, PageRequest page, Callback<Page<DeadLetter>> done) {
  pending_.emplace_back([this, filter = std::move(filter), page = std::move(page), done = std::move(done)] {
    done(pageOf<DeadLetter>(page, content().deadLetters.size(), [&](std::size_t position) {
      const std::optional<DeadLetter>& letter = content().deadLetters[position];
      return isWanted(filter, letter) ? letter : std::nullopt;
    }));
  });
}

void MemoryStore::deadLetter(std::string id, Callback<std::optional<DeadLetter>> done) {
  pending_.emplace_back([this, id = std::move(id), done = std::move(done)] {
    const auto position = findDeadLetter(id);
    done(position ? content().deadLetters[*position] : std::nullopt);
  });
}

void MemoryStore::deadLetterGroups(DeadLetterFilter filter, std::size_t max,
                                   Callback<std::vector<DeadLetterGroup>> done) {
  pending_.emplace_back([this, filter = std::move(filter), max, done = std::move(done)] {
    std::map<std::tuple<std::string, std::string, std::string>, DeadLetterGroup> byCause;
    for (const std::optional<DeadLetter>& letter : content().deadLetters) {
      if (!isWanted(filter, letter)) continue;
      const DeadLetterGroup empty{letter->address.saga, letter->message.type, letter->problem.code, 0, letter->time};
      DeadLetterGroup& group = byCause.try_emplace({empty.saga, empty.type, empty.code}, empty).first->second;
      ++group.count;
      group.first = std::min(group.first, letter->time);
      group.last = std::max(group.last, letter->time);
      group.example = letter->problem.message;
    }
    std::vector<DeadLetterGroup> groups;
    groups.reserve(byCause.size());
    for (auto& [cause, group] : byCause) groups.push_back(std::move(group));
    std::ranges::sort(groups, [](const DeadLetterGroup& left, const DeadLetterGroup& right) {
      return std::tie(right.count, left.saga, left.type, left.code) <
             std::tie(left.count, right.saga, right.type, right.code);
    });
    groups.resize(std::min(groups.size(), max));
    done(std::move(groups));
  });
}

void MemoryStore::auditTrail(PageRequest page, Callback<Page<AuditEntry>> done) {
  pending_.emplace_back([this, page = std::move(page), done = std::move(done)] {
    done(pageOf<AuditEntry>(page, content().trail.size(), [&](std::size_t position) -> std::optional<AuditEntry> {
      const auto [serial, index] = content().trail[position];
      std::string cursor = std::to_string(position + 1);
      if (serial == 0) return AuditEntry{std::move(cursor), {}, content().notes[index]};
      const Content::Row& stored = content().instances.at(serial);
      return AuditEntry{std::move(cursor), stored.row.address, stored.audit[index]};
    }));
  });
}

}  // namespace skald
