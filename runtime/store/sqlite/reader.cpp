#include "runtime/store/sqlite/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "runtime/core/limits.hpp"
#include "runtime/store/sqlite/schema.hpp"
#include "runtime/store/sqlite/tally_tables.hpp"

namespace skald::sqlite {
namespace {

constexpr std::size_t rowsPerPage = 20'000;
constexpr std::size_t bytesPerPage = 8 * limits::mebibyte;

/// Pages through rows whose first column is their position. `take` adds the row to the items and gives its size.
template <class T>
Page<T> scanPage(Rows rows, std::size_t limit, auto matches, auto take) {
  Page<T> page;
  std::size_t bytes = 0;
  std::uint64_t position = 0;
  for (std::size_t seen = 0; rows.next(); ++seen) {
    const bool wanted = matches(rows);
    const bool full = page.items.size() >= limit || bytes >= bytesPerPage;
    if (seen == rowsPerPage || (wanted && full)) {
      page.next = std::to_string(position);
      break;
    }
    position = rows.get<std::uint64_t>(0);
    if (wanted) bytes += take(rows, page.items);
  }
  return page;
}

bool fits(std::string_view wanted, std::string_view actual) { return wanted.empty() || wanted == actual; }

std::string selectLetterGroups(std::string_view source) {
  return fmt::format(
      "SELECT saga, type, code, count(*), min(time), max(time), max(position) FROM dead_letters {} "
      "AND ?1 IN ('', saga) AND ?3 IN ('', type) AND ?4 IN ('', code) AND (?5 IS NULL OR time <= ?5) "
      "GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3 LIMIT ?6",
      source);
}

}  // namespace

Reader::Reader(Database& database, Recent recent)
    : database_{database},
      transactions_{database_},
      finder_{database_, recent},
      audit_{database_},
      lists_{database_, finder_},
      letters_{database_,
               "SELECT position, saga, key, type, code, time FROM dead_letters WHERE position BETWEEN ? AND ? "
               "ORDER BY position"},
      mark_{database_, "SELECT position, id FROM audit_marks WHERE serial = ? AND position >= ? ORDER BY position"},
      events_{database_, "SELECT position, message FROM events WHERE position > ? ORDER BY position"},
      lastEvent_{database_, "SELECT max(position) FROM events"},
      letterAt_{database_, "SELECT id, saga, key, code, kind, time, details FROM dead_letters WHERE position = ?"},
      letterNamed_{database_, "SELECT position FROM dead_letters WHERE id = ?"},
      letterGroups_{database_, selectLetterGroups("INDEXED BY dead_letters_by_cause WHERE 1")},
      letterGroupsOfKey_{database_, selectLetterGroups("INDEXED BY dead_letters_by_address WHERE key = ?2")},
      addressOf_{database_, "SELECT saga, key FROM instances WHERE serial = ?"} {}

Totals Reader::totals() {
  return transactions_.run([&] { return readTotals(database_); });
}

Page<InstanceRow> Reader::instances(const InstanceFilter& filter, const PageRequest& request) {
  return lists_.page(filter, request);
}

Census Reader::census(const InstanceFilter& filter) { return lists_.census(filter); }

Page<AuditRecord> Reader::history(const Address& address, const PageRequest& request) {
  const auto entry = finder_.consistently([&] { return finder_.byAddress(address); });
  if (!entry) {
    throw Refused{{"not_found", fmt::format("{} has no instance with the key \"{}\"", address.saga, address.key)}};
  }
  const Link newest{entry->trail.count, entry->trail.last};
  const std::uint64_t after = positionOf(request.after);
  if (after > newest.position) refuseCursor();
  const std::uint64_t last = std::min(newest.position, after + std::min(request.limit, rowsPerPage));

  Link start = newest;
  if (Rows mark = mark_.query(entry->row.serial, last); mark.next()) mark.read(start.position, start.number);
  Page<AuditRecord> page{.items = recordsBetween(after, last, start)};
  if (const std::uint64_t reached = after + page.items.size(); reached < newest.position) {
    page.next = std::to_string(reached);
  }
  return page;
}

// The chain runs backwards, so a page that grows too large sheds what it read first.
std::vector<AuditRecord> Reader::recordsBetween(std::uint64_t after, std::uint64_t last, Link link) {
  std::deque<AuditRecord> records;
  std::size_t bytes = 0;
  for (; link.position > after; --link.position) {
    const AuditLink stored = audit_.at(link.number);
    link.number = stored.previous;
    if (link.position > last) continue;
    bytes += records.emplace_front(unpack<AuditRecord>(stored.record)).reason.size();
    for (; bytes > bytesPerPage && records.size() > 1; records.pop_back()) bytes -= records.back().reason.size();
  }
  return {std::make_move_iterator(records.begin()), std::make_move_iterator(records.end())};
}

Page<std::pair<std::string, Message>> Reader::events(const PageRequest& request) {
  const std::uint64_t after = positionOf(request.after);
  if (after > lastEvent_.first<std::uint64_t>().value_or(0)) refuseCursor();
  auto page = scanPage<std::pair<std::string, Message>>(
      events_.query(after), request.limit, [](const Rows&) { return true; },
      [](const Rows& rows, auto& items) {
        items.emplace_back(std::to_string(rows.get<std::uint64_t>(0)), unpack<Message>(rows.bytes(1)));
        return items.back().second.weight();
      });
  page.next = page.items.empty() ? std::to_string(after) : page.items.back().first;
  return page;
}

Page<DeadLetter> Reader::deadLetters(const DeadLetterFilter& filter, const PageRequest& request) {
  const Stretch rest = Stretch::after(request);
  return scanPage<DeadLetter>(
      letters_[rest].query(rest.low, rest.high), request.limit,
      [&](const Rows& rows) {
        return fits(filter.saga, rows.bytes(1)) && fits(filter.key, rows.bytes(2)) &&
               fits(filter.type, rows.bytes(3)) && fits(filter.code, rows.bytes(4)) &&
               rows.get<Instant>(5) <= filter.madeBy;
      },
      [&](const Rows& rows, auto& items) {
        const DeadLetter& letter = items.emplace_back(deadLetterAt(rows.get<std::uint64_t>(0)));
        return letter.message.weight() + letter.problem.message.size();
      });
}

std::optional<DeadLetter> Reader::deadLetter(const std::string& id) {
  Rows named = letterNamed_.query(id);
  if (!named.next()) return std::nullopt;
  return deadLetterAt(named.get<std::uint64_t>(0));
}

DeadLetter Reader::deadLetterAt(std::uint64_t position) {
  Rows row = letterAt_.query(position);
  if (!row.next()) throw CorruptBytes{"a dead letter is missing"};
  DeadLetter letter;
  std::string_view details;
  row.read(letter.id, letter.address.saga, letter.address.key, letter.problem.code, letter.kind, letter.time, details);
  Loader{details}(letter.message, letter.problem.message, letter.attempts, letter.subscriber);
  return letter;
}

std::vector<DeadLetterGroup> Reader::deadLetterGroups(const DeadLetterFilter& filter, std::size_t max) {
  std::vector<DeadLetterGroup> groups;
  Statement& select = filter.key.empty() ? letterGroups_ : letterGroupsOfKey_;
  for (Rows rows = select.query(filter.saga, filter.key, filter.type, filter.code, filter.madeBy, max); rows.next();) {
    DeadLetterGroup& group = groups.emplace_back();
    std::uint64_t newest = 0;
    rows.read(group.saga, group.type, group.code, group.count, group.first, group.last, newest);
    group.example = deadLetterAt(newest).problem.message;
  }
  return groups;
}

Page<AuditEntry> Reader::auditTrail(const PageRequest& request) {
  const std::uint64_t after = positionOf(request.after);
  return transactions_.run([&] {
    const std::uint64_t newest = audit_.newest();
    if (after > newest) refuseCursor();
    Page<AuditEntry> page;
    std::size_t bytes = 0;
    for (std::uint64_t number = after + 1; number <= newest; ++number) {
      if (page.items.size() >= std::min(request.limit, rowsPerPage) || bytes >= bytesPerPage) {
        page.next = std::to_string(number - 1);
        break;
      }
      const AuditLink stored = audit_.at(number);
      AuditEntry entry{.cursor = std::to_string(number), .record = unpack<AuditRecord>(stored.record)};
      if (Rows row = addressOf_.query(stored.serial); row.next()) {
        row.read(entry.address.saga, entry.address.key);
      } else if (stored.serial != 0) {
        break;  // its instance is newer than the request, and still in the journal
      }
      bytes += page.items.emplace_back(std::move(entry)).record.reason.size();
    }
    return page;
  });
}

}  // namespace skald::sqlite
