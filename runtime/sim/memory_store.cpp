#include "runtime/sim/memory_store.hpp"

#include <algorithm>
#include <charconv>

namespace skald {
namespace {

/// Pages through positions `0` to `end`. `itemAt` gives the item at a position, or nothing to pass over it.
template <class T, class ItemAt>
Result<Page<T>> pageOf(const PageRequest& request, std::size_t end, ItemAt itemAt) {
  std::size_t position = 0;
  const char* last = request.after.data() + request.after.size();
  const auto parsed = std::from_chars(request.after.data(), last, position);
  if (!request.after.empty() && (parsed.ec != std::errc{} || parsed.ptr != last)) {
    return Problem{"invalid_cursor", "the cursor is not one that this store gave"};
  }
  Page<T> page;
  for (; position < end; ++position) {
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

}  // namespace

bool MemoryStore::runPending() {
  if (pending_.empty()) return false;
  const auto request = std::move(pending_.front());
  pending_.pop_front();
  request();
  return true;
}

void MemoryStore::open(Callback<Opening> done) {
  pending_.emplace_back([this, done = std::move(done)] {
    for (const auto& [key, message] : content_.outbox) unclaimed_.insert(key);
    done(Opening{content_.instances.empty() ? 1 : content_.instances.rbegin()->first + 1, content_.definitions});
  });
}

std::optional<StoredInstance> MemoryStore::read(std::uint64_t serial) const {
  const auto found = content_.instances.find(serial);
  if (found == content_.instances.end()) return std::nullopt;
  StoredInstance stored{found->second.row};
  for (const auto& [key, body] : found->second.parts) stored.parts.push_back({key, body});
  return stored;
}

std::vector<std::uint64_t> MemoryStore::holders(const IndexKey& key) const {
  std::vector<std::uint64_t> serials;
  const auto end = content_.index.upper_bound({key, true, UINT64_MAX});
  for (auto entry = content_.index.lower_bound({key, true, 0}); entry != end; ++entry) {
    serials.push_back(std::get<2>(*entry));
  }
  return serials;
}

void MemoryStore::load(LoadRequest request, Callback<Loaded> done) {
  pending_.emplace_back([this, request = std::move(request), done = std::move(done)] {
    Loaded loaded;
    for (const Address& address : request.addresses) {
      const auto serial = content_.serials.find(address);
      loaded.byAddress.push_back(serial == content_.serials.end() ? std::nullopt : read(serial->second));
    }
    for (const std::uint64_t serial : request.serials) loaded.bySerial.push_back(read(serial));
    for (const IndexKey& key : request.lookups) {
      auto& keys = loaded.holders.emplace_back();
      for (const std::uint64_t serial : holders(key)) keys.push_back(content_.instances.at(serial).row.address.key);
    }
    done(std::move(loaded));
  });
}

std::optional<std::size_t> MemoryStore::findDeadLetter(const std::string& id) const {
  const auto& letters = content_.deadLetters;
  const auto found = std::ranges::find_if(letters, [&](const auto& letter) { return letter && letter->id == id; });
  return found == letters.end() ? std::nullopt : std::optional{static_cast<std::size_t>(found - letters.begin())};
}

CommitStatus MemoryStore::check(const Unit& unit) const {
  std::set<std::pair<IndexKey, std::uint64_t>> released;
  for (const InstanceWrite& change : unit.instances) {
    const auto stored = content_.instances.find(change.row.serial);
    if (change.expectedStamp == 0) {
      if (stored != content_.instances.end() || content_.serials.contains(change.row.address))
        return CommitStatus::KeyTaken;
    } else if (stored == content_.instances.end() || stored->second.row.stamp != change.expectedStamp) {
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
    return std::ranges::any_of(content_.definitions, [&](const Definition& stored) {
      return stored.saga == added.saga && stored.version == added.version;
    });
  });
  return letterGone || versionThere ? CommitStatus::Conflict : CommitStatus::Ok;
}

void MemoryStore::write(const InstanceWrite& change) {
  const std::uint64_t serial = change.row.serial;
  Content::Row& stored = content_.instances[serial];
  content_.serials[change.row.address] = serial;
  content_.wakes.erase({stored.row.wakeAt, serial});
  if (change.row.wakeAt != never) content_.wakes.emplace(change.row.wakeAt, serial);
  stored.row = change.row;
  for (const Part& part : change.parts) {
    if (part.body) {
      stored.parts[part.key] = *part.body;
    } else {
      stored.parts.erase(part.key);
    }
  }
  for (const IndexEntry& entry : change.unindexed) content_.index.erase({entry.key, entry.live, serial});
  for (const IndexEntry& entry : change.indexed) content_.index.emplace(entry.key, entry.live, serial);
  stored.audit.insert(stored.audit.end(), change.audit.begin(), change.audit.end());
}

void MemoryStore::write(const Unit& unit) {
  for (const InstanceWrite& change : unit.instances) write(change);
  for (const OutboxRow& row : unit.outbox) {
    content_.outbox.erase(row.key);
    unclaimed_.erase(row.key);
    if (row.message) content_.outbox.emplace(row.key, row.message);
    if (row.message && !row.claimed) unclaimed_.insert(row.key);
  }
  content_.events.insert(content_.events.end(), unit.events.begin(), unit.events.end());
  for (const std::string& id : unit.removedDeadLetters) content_.deadLetters[*findDeadLetter(id)].reset();
  content_.deadLetters.insert(content_.deadLetters.end(), unit.deadLetters.begin(), unit.deadLetters.end());
  content_.definitions.insert(content_.definitions.end(), unit.definitions.begin(), unit.definitions.end());
}

CommitStatus MemoryStore::commitUnit(const Unit& unit) {
  const Mishap mishap = nextMishap_ ? nextMishap_() : Mishap::None;
  if (mishap == Mishap::Conflict) return CommitStatus::Conflict;
  const CommitStatus status = check(unit);
  if (status == CommitStatus::Ok && mishap != Mishap::Lost) write(unit);
  return mishap == Mishap::None ? status : CommitStatus::Unknown;
}

void MemoryStore::commit(Batch batch, Callback<std::vector<CommitStatus>> done) {
  pending_.emplace_back([this, batch = std::move(batch), done = std::move(done)] {
    if (outage_) return done(*outage_);
    std::vector<CommitStatus> statuses;
    for (const Unit& unit : *batch) statuses.push_back(commitUnit(unit));
    done(std::move(statuses));
  });
}

void MemoryStore::due(Instant until, std::size_t max, Callback<DueInstances> done) {
  pending_.emplace_back([this, until, max, done = std::move(done)] {
    DueInstances due;
    for (const auto& [wakeAt, serial] : content_.wakes) {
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
    auto key = unclaimed_.lower_bound({queue, Instant::min()});
    for (; key != unclaimed_.end() && key->queue == queue && rows.size() < max; key = unclaimed_.erase(key)) {
      const MessagePointer& message = content_.outbox.at(*key);
      bytes += message->weight();
      if (bytes > maxBytes && !rows.empty()) break;
      rows.push_back({*key, message, true});
    }
    done(std::move(rows));
  });
}

bool MemoryStore::matches(const InstanceFilter& filter, const InstanceRow& row) const {
  return row.status != Status::Absent && wanted(filter.saga, row.address.saga) &&
         (filter.states.empty() || std::ranges::count(filter.states, row.state) > 0) &&
         filter.status.value_or(row.status) == row.status &&
         (!filter.indexed || content_.index.contains({*filter.indexed, true, row.serial}) ||
          content_.index.contains({*filter.indexed, false, row.serial}));
}

void MemoryStore::instances(InstanceFilter filter, PageRequest page, Callback<Page<InstanceRow>> done) {
  pending_.emplace_back([this, filter = std::move(filter), page = std::move(page), done = std::move(done)] {
    const std::size_t end = content_.instances.empty() ? 0 : content_.instances.rbegin()->first + 1;
    done(pageOf<InstanceRow>(page, end, [&](std::size_t serial) -> std::optional<InstanceRow> {
      const auto found = content_.instances.find(serial);
      if (found == content_.instances.end() || !matches(filter, found->second.row)) return std::nullopt;
      InstanceRow row = found->second.row;
      row.body.clear();
      return row;
    }));
  });
}

void MemoryStore::history(Address address, PageRequest page, Callback<Page<AuditRecord>> done) {
  pending_.emplace_back([this, address = std::move(address), page = std::move(page), done = std::move(done)] {
    const auto serial = content_.serials.find(address);
    if (serial == content_.serials.end()) return done(Problem{"not_found", "there is no such instance"});
    const std::vector<AuditRecord>& audit = content_.instances.at(serial->second).audit;
    done(pageOf<AuditRecord>(page, audit.size(), [&](std::size_t position) { return std::optional{audit[position]}; }));
  });
}

void MemoryStore::events(PageRequest page, Callback<Page<std::pair<std::string, Message>>> done) {
  pending_.emplace_back([this, page = std::move(page), done = std::move(done)] {
    auto found = pageOf<std::pair<std::string, Message>>(page, content_.events.size(), [&](std::size_t position) {
      return std::optional{std::pair{std::to_string(position + 1), *content_.events[position]}};
    });
    if (found && found->next.empty()) found->next = std::to_string(content_.events.size());
    done(std::move(found));
  });
}

void MemoryStore::deadLetters(DeadLetterFilter filter, PageRequest page, Callback<Page<DeadLetter>> done) {
  pending_.emplace_back([this, filter = std::move(filter), page = std::move(page), done = std::move(done)] {
    done(pageOf<DeadLetter>(page, content_.deadLetters.size(), [&](std::size_t position) {
      const std::optional<DeadLetter>& letter = content_.deadLetters[position];
      const bool matching = letter && wanted(filter.saga, letter->address.saga) &&
                            wanted(filter.key, letter->address.key) && wanted(filter.type, letter->message.type) &&
                            wanted(filter.code, letter->problem.code);
      return matching ? letter : std::nullopt;
    }));
  });
}

void MemoryStore::deadLetter(std::string id, Callback<std::optional<DeadLetter>> done) {
  pending_.emplace_back([this, id = std::move(id), done = std::move(done)] {
    const auto position = findDeadLetter(id);
    done(position ? content_.deadLetters[*position] : std::nullopt);
  });
}

}  // namespace skald
