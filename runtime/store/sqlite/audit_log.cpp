#include "runtime/store/sqlite/audit_log.hpp"

#include <utility>

#include "runtime/store/sqlite/schema.hpp"

namespace skald::sqlite {
namespace {

constexpr std::size_t auditRunBytes = 1900;  // so that four fill a page
constexpr const char* selectNewestRecord = "SELECT max(id) FROM audit";

}  // namespace

AuditLog::AuditLog(Database& database)
    : add_{database, "INSERT INTO audit VALUES (?, ?, ?)"},
      addMark_{database, "INSERT OR REPLACE INTO audit_marks VALUES (?, ?, ?)"},
      newest_{database, selectNewestRecord} {}

void AuditLog::append(std::uint64_t serial, const AuditRecord& record, Trail& trail) {
  append(serial, pack(buffer_, record), trail);
}

void AuditLog::append(std::uint64_t serial, Bytes packed, Trail& trail) {
  if (last_ == 0) last_ = newest_.first<std::uint64_t>().value_or(0);
  if (run_.size() + packed.content.size() > auditRunBytes) flush();
  ByteWriter writer{run_};
  writer.number(trail.last);
  writer.number(serial);
  writer.text(packed.content);
  ++gathered_;
  trail.last = ++last_;
  if (++trail.count % auditMarkSpacing == 0) addMark_.run(serial, trail.count, trail.last);
}

void AuditLog::flush() {
  if (gathered_ == 0) return;
  add_.run(last_, std::exchange(gathered_, 0), Bytes{run_});
  run_.clear();
}

void AuditLog::forget() {
  last_ = gathered_ = 0;
  run_.clear();
}

AuditCursor::AuditCursor(Database& database)
    : runAt_{database, "SELECT id, count, records FROM audit WHERE id >= ? ORDER BY id LIMIT 1"},
      newest_{database, selectNewestRecord} {}

std::uint64_t AuditCursor::newest() { return newest_.first<std::uint64_t>().value_or(0); }

AuditLink AuditCursor::at(std::uint64_t number) {
  const auto isAtHand = [&] { return !links_.empty() && number - links_.front().number < links_.size(); };
  if (!isAtHand()) {
    links_.clear();
    if (Rows row = runAt_.query(number); row.next()) {
      std::uint64_t next = row.get<std::uint64_t>(0) - row.get<std::uint64_t>(1) + 1;
      run_ = row.bytes(2);
      for (ByteReader reader{run_}; !reader.atEnd();) {
        links_.push_back({next++, reader.number(), reader.number(), reader.text()});
      }
    }
    if (!isAtHand()) throw CorruptBytes{"an audit record is missing"};
  }
  return links_[number - links_.front().number];
}

}  // namespace skald::sqlite
