#include "runtime/store/sqlite/journal.hpp"

#include <utility>

#include "runtime/core/bytes.hpp"

namespace skald::sqlite {
namespace {

// A longer journal lets more rows be replaced before they retire. The difference retires in one commit, and delays it.
constexpr std::size_t longestJournal = std::size_t{4} << 20U;
constexpr std::size_t shortenedJournal = std::size_t{3} << 20U;

}  // namespace

Journal::Journal(Database& database)
    : append_{database, "INSERT OR REPLACE INTO journal VALUES (?, ?)"},
      remove_{database, "DELETE FROM journal WHERE id <= ?"} {
  Statement blobs{database, "SELECT id, entries FROM journal ORDER BY id"};
  for (Rows rows = blobs.query(); rows.next();) {
    add(rows.get<std::int64_t>(0), std::string{rows.bytes(1)}, placesIn(rows.bytes(1)));
  }
  isEmpty_ = blobs_.empty();
}

std::vector<Journal::Placed> Journal::placesIn(std::string_view blob) {
  std::vector<Placed> places;
  for (ByteReader reader{blob}; !reader.atEnd();) {
    const auto table = static_cast<Table>(reader.numberUpTo(static_cast<std::uint64_t>(Table::Outbox)));
    Key key{reader.number()};
    if (table == Table::Outbox) {
      key.queuedAt = Instant{Duration{static_cast<std::int64_t>(reader.word())}};
      const std::uint64_t both = reader.word();
      key.number = static_cast<Number>(both);
      key.queueDigest = static_cast<std::uint32_t>(both >> 32U);
    }
    const std::string_view row = reader.text();
    places.push_back({table, key, static_cast<std::size_t>(row.begin() - blob.begin()), row.size()});
  }
  return places;
}

void Journal::add(std::int64_t id, std::string bytes, const std::vector<Placed>& places) {
  lastId_ = id;
  bytes_ += bytes.size();
  if (bytes.capacity() > 2 * bytes.size()) bytes.shrink_to_fit();  // most of its batch went to the tables
  const std::string_view blob = blobs_.emplace_back(Blob{id, std::move(bytes)}).bytes;
  for (const auto& [table, key, offset, size] : places) {
    Index& index = indexes_.at(static_cast<std::size_t>(table));
    if (size == 0) {
      index.erase(key);
    } else {
      index.insert_or_assign(key, Held{blob.substr(offset, size), id});
    }
  }
}

std::string_view Journal::committed(Table table, const Key& key) const {
  const auto found = indexOf(table).find(key);
  return found != indexOf(table).end() ? found->second.row : std::string_view{};
}

std::string_view Journal::find(Table table, const Key& key) const {
  const auto found = indexOf(table).find(key);
  return found != indexOf(table).end() && found->second.blob > retiringUpTo_ ? found->second.row : std::string_view{};
}

void Journal::begin() {
  retiringUpTo_ = 0;
  staged_.clear();
  stagedPlaces_.clear();
  hasStagedRow_ = {};
}

void Journal::retire(bool everything) {
  if (!everything && bytes_ <= longestJournal) return;
  std::size_t left = bytes_;
  for (const Blob& blob : blobs_) {
    if (!everything && left <= shortenedJournal) break;
    left -= blob.bytes.size();
    retiringUpTo_ = blob.id;
  }
  if (retiringUpTo_ != 0) remove_.run(retiringUpTo_);
}

std::vector<Journal::Entry> Journal::retiring(Table table) const {
  return retiringUpTo_ != 0 ? entriesUpTo(table, retiringUpTo_) : std::vector<Entry>{};
}

std::vector<Journal::Entry> Journal::all(Table table) const { return entriesUpTo(table, lastId_); }

std::vector<Journal::Entry> Journal::entriesUpTo(Table table, std::int64_t lastBlob) const {
  std::vector<Entry> entries;
  for (const auto& [key, held] : indexOf(table)) {
    if (held.blob <= lastBlob) entries.push_back({key, held.row});
  }
  return entries;
}

void Journal::put(Table table, const Key& key, std::string_view head, std::string_view rest) {
  {
    ByteWriter writer{staged_};
    writer.number(static_cast<std::uint64_t>(table));
    writer.number(key.serial);
    if (table == Table::Outbox) {
      writer.word(static_cast<std::uint64_t>(key.queuedAt.time_since_epoch().count()));
      writer.word(std::uint64_t{key.queueDigest} << 32U | key.number);
    }
    writer.number(head.size() + rest.size());
  }
  stagedPlaces_.push_back({table, key, staged_.size(), head.size() + rest.size()});
  staged_.append(head).append(rest);
  hasStagedRow_.at(static_cast<std::size_t>(table)) = true;
}

void Journal::drop(Table table, const Key& key) {
  if (hasStagedRow_.at(static_cast<std::size_t>(table)) || !find(table, key).empty()) put(table, key, {}, {});
}

void Journal::write() {
  if (!staged_.empty()) append_.run(lastId_ + 1, Bytes{staged_});
}

void Journal::publish() {
  if (retiringUpTo_ != 0) {
    for (Index& index : indexes_) {
      erase_if(index, [&](const auto& entry) { return entry.second.blob <= retiringUpTo_; });
    }
    for (; !blobs_.empty() && blobs_.front().id <= retiringUpTo_; blobs_.pop_front()) {
      bytes_ -= blobs_.front().bytes.size();
    }
  }
  if (!staged_.empty()) add(lastId_ + 1, std::exchange(staged_, {}), stagedPlaces_);
  isEmpty_ = blobs_.empty();
}

}  // namespace skald::sqlite
