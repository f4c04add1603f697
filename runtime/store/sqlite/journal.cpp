#include "runtime/store/sqlite/journal.hpp"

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
  for (Rows rows = blobs.query(); rows.next();) add(rows.get<std::int64_t>(0), rows.bytes(1));
  isEmpty_ = blobs_.empty();
}

void Journal::add(std::int64_t id, std::string_view bytes) {
  lastId_ = id;
  bytes_ += bytes.size();
  for (ByteReader reader{blobs_.emplace_back(Blob{id, std::string{bytes}}).bytes}; !reader.atEnd();) {
    Index& index = indexes_.at(reader.numberUpTo(indexes_.size() - 1));
    const std::string_view key = reader.text();
    const std::string_view row = reader.text();
    index.erase(key);  // which points into an older blob
    if (!row.empty()) index.emplace(key, Held{row, id});
  }
}

std::string_view Journal::committed(Table table, std::string_view key) const {
  const auto found = indexOf(table).find(key);
  return found != indexOf(table).end() ? found->second.row : std::string_view{};
}

std::string_view Journal::find(Table table, std::string_view key) const {
  const auto found = indexOf(table).find(key);
  return found != indexOf(table).end() && found->second.blob > retiringUpTo_ ? found->second.row : std::string_view{};
}

void Journal::begin() {
  retiringUpTo_ = 0;
  staged_.clear();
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

void Journal::put(Table table, std::string_view key, std::string_view row) {
  ByteWriter writer{staged_};
  writer.number(static_cast<std::uint64_t>(table));
  writer.text(key);
  writer.text(row);
  hasStagedRow_.at(static_cast<std::size_t>(table)) = true;
}

void Journal::drop(Table table, std::string_view key) {
  if (hasStagedRow_.at(static_cast<std::size_t>(table)) || !find(table, key).empty()) put(table, key, {});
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
  if (!staged_.empty()) add(lastId_ + 1, staged_);
  isEmpty_ = blobs_.empty();
}

}  // namespace skald::sqlite
