#include "runtime/store/postgres/reading.hpp"

#include <fmt/core.h>

#include <array>

#include "runtime/core/limits.hpp"
#include "runtime/store/common/stretch.hpp"
#include "runtime/store/postgres/schema.hpp"

namespace skald::postgres {
namespace {

std::size_t rowsFor(const PageRequest& request) { return std::clamp<std::size_t>(request.limit, 1, 20'000); }

/// Cuts the rows of `query`, which are in order and have a column `bytes`, where a page gets too large. The last column
/// of the result is how many there were.
std::string withinPage(std::string_view columns, std::string_view query) {
  return fmt::format(
      "SELECT {}, found FROM (SELECT *, count(*) OVER () AS found, sum(bytes) OVER (ROWS UNBOUNDED PRECEDING) - bytes "
      "AS "
      "before FROM ({}) q) a WHERE before < {}",
      columns, query, 8 * limits::mebibyte);
}

/// The rows of `table` after the position $1, which counts the `unit` of batches, with that `position`.
std::string inOrderOfCommits(std::string_view table, std::string_view unit, std::string_view bytes) {
  return fmt::format(R"(
SELECT r.*, b.{1}_end - b.{1} + r.ordinal AS position, {2} AS bytes
FROM (SELECT * FROM batches WHERE {1} > 0 AND {1}_end > $1 ORDER BY {1}_end OFFSET 0) b,
LATERAL (SELECT * FROM {0} WHERE batch = b.id AND ordinal > greatest($1 - b.{1}_end + b.{1}, 0) ORDER BY ordinal OFFSET 0) r
LIMIT $2)",
                     table, unit, bytes);
}

/// Gives each commit so far its positions, durably, and checks the cursor against them.
std::uint64_t numberedPosition(Connection& connection, const std::string& cursor, std::string_view unit) {
  const std::uint64_t after = positionOf(cursor);
  connection.run("SELECT number_batches()");
  if (after > connection.run(fmt::format("SELECT {} FROM numbered", unit)).single<std::uint64_t>()) refuseCursor();
  return after;
}

/// A record's revision, batch and ordinal.
std::array<std::uint64_t, 3> placeInHistory(const std::string& cursor) {
  std::array<std::uint64_t, 3> place{};
  if (cursor.empty()) return place;
  if (std::ranges::count(cursor, '-') != 2) refuseCursor();
  std::size_t start = 0;
  for (std::uint64_t& number : place) {
    const std::size_t end = cursor.find('-', start);
    number = positionOf(cursor.substr(start, end - start));
    start = end + 1;
  }
  return place;
}

constexpr std::string_view letterColumns = "id, saga, key, code, kind, time, details";
constexpr int letterColumnCount = 7;

DeadLetter deadLetterOf(const Rows& rows) {
  DeadLetter letter;
  std::string_view details;
  rows.read(letter.id, letter.address.saga, letter.address.key, letter.problem.code, letter.kind, letter.time, details);
  Loader{details}(letter.message, letter.problem.message, letter.attempts, letter.subscriber);
  return letter;
}

/// By $1 to $5. Without a key, it reads no column that the index of causes lacks.
std::string letterCondition(const DeadLetterFilter& filter) {
  return fmt::format(
      "($1 = '' OR saga = $1) AND {} = $2 AND ($3 = '' OR type = $3) AND ($4 = '' OR code = $4) AND time <= $5",
      filter.key.empty() ? "''" : "key");
}

}  // namespace

Page<AuditRecord> readHistory(Connection& connection, const Address& address, const PageRequest& request) {
  static const std::string statement = withinPage(fmt::format("{}, batch, ordinal", auditColumns), R"(
SELECT *, length(record) AS bytes FROM audit WHERE serial > 0 AND serial = $1 AND (revision, batch, ordinal) > ($2, $3, $4)
ORDER BY revision, batch, ordinal LIMIT $5)");
  Rows owner = connection.run("SELECT serial FROM instances WHERE saga = $1 AND key = $2", address.saga, address.key);
  if (!owner.next()) {
    throw Refused{{"not_found", fmt::format("{} has no instance with the key \"{}\"", address.saga, address.key)}};
  }
  const auto [revision, batch, ordinal] = placeInHistory(request.after);
  const std::size_t limit = rowsFor(request);
  Page<AuditRecord> page;
  Rows rows = connection.run(statement, owner.get<std::uint64_t>(0), revision, batch, ordinal, limit + 1);
  while (page.items.size() < limit && rows.next()) {
    page.items.push_back(auditRecordOf(rows));
    const auto number = [&](int column) { return rows.get<std::uint64_t>(column); };
    const bool isLast = page.items.size() == number(auditColumnCount + 2);
    page.next =
        isLast ? "" : fmt::format("{}-{}-{}", number(1), number(auditColumnCount), number(auditColumnCount + 1));
  }
  return page;
}

Page<AuditEntry> readAuditTrail(Connection& connection, const PageRequest& request) {
  static const std::string statement =
      withinPage(fmt::format("{}, position, saga, key", auditColumns),
                 fmt::format("SELECT t.*, i.saga, i.key FROM ({}) t LEFT JOIN LATERAL "
                             "(SELECT saga, key FROM instances WHERE serial = t.serial OFFSET 0) i ON true",
                             inOrderOfCommits("audit", "records", "length(r.record)")));
  const std::uint64_t after = numberedPosition(connection, request.after, "records");
  const std::size_t limit = rowsFor(request);
  Page<AuditEntry> page;
  for (Rows rows = connection.run(statement, after, limit + 1); page.items.size() < limit && rows.next();) {
    page.items.push_back({std::to_string(rows.get<std::uint64_t>(auditColumnCount)),
                          {rows.get<std::string>(auditColumnCount + 1), rows.get<std::string>(auditColumnCount + 2)},
                          auditRecordOf(rows)});
    page.next = page.items.size() == rows.get<std::size_t>(auditColumnCount + 3) ? "" : page.items.back().cursor;
  }
  return page;
}

Page<std::pair<std::string, Message>> readEvents(Connection& connection, const PageRequest& request) {
  static const std::string statement =
      withinPage("position, envelope, content", inOrderOfCommits("events", "events", "coalesce(length(r.content), 0)"));
  const std::uint64_t after = numberedPosition(connection, request.after, "events");
  Page<std::pair<std::string, Message>> page{.next = std::to_string(after)};
  for (Rows rows = connection.run(statement, after, rowsFor(request)); rows.next();) {
    page.next = std::to_string(rows.get<std::uint64_t>(0));
    Message& event = page.items.emplace_back(page.next, Message{}).second;
    Loader{rows.bytes(1)}(event);
    if (!rows.isNull(2)) Loader{rows.bytes(2)}(event.data, event.headers, event.conversationId, event.tracestate);
  }
  return page;
}

Page<DeadLetter> listDeadLetters(Connection& connection, const DeadLetterFilter& filter, const PageRequest& request) {
  const Stretch stretch = Stretch::after(request);
  const std::string statement = withinPage(
      fmt::format("{}, position", letterColumns),
      fmt::format("SELECT *, length(details) AS bytes FROM dead_letters WHERE {} AND position BETWEEN $6 AND $7 "
                  "ORDER BY position {} LIMIT $8",
                  letterCondition(filter), stretch.backwards ? "DESC" : ""));
  const std::size_t limit = rowsFor(request);
  Page<DeadLetter> page;
  Rows rows = connection.run(statement, filter.saga, filter.key, filter.type, filter.code, filter.madeBy, stretch.low,
                             stretch.high, limit + 1);
  while (page.items.size() < limit && rows.next()) {
    page.items.push_back(deadLetterOf(rows));
    const bool isLast = page.items.size() == rows.get<std::size_t>(letterColumnCount + 1);
    page.next = isLast ? "" : std::to_string(rows.get<std::uint64_t>(letterColumnCount));
  }
  return page;
}

std::optional<DeadLetter> findDeadLetter(Connection& connection, const std::string& id) {
  Rows rows = connection.run(fmt::format("SELECT {} FROM dead_letters WHERE id = $1", letterColumns), id);
  return rows.next() ? std::optional{deadLetterOf(rows)} : std::nullopt;
}

std::vector<DeadLetterGroup> groupDeadLetters(Connection& connection, const DeadLetterFilter& filter, std::size_t max) {
  const std::string statement = fmt::format(R"(
SELECT l.*, g.type, g.size, g.first, g.last FROM (
  SELECT saga, type, code, count(*) AS size, min(time) AS first, max(time) AS last, max(position) AS newest
  FROM dead_letters WHERE {} GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3 LIMIT $6) g,
LATERAL (SELECT {} FROM dead_letters WHERE position = g.newest OFFSET 0) l)",
                                            letterCondition(filter), letterColumns);
  std::vector<DeadLetterGroup> groups;
  for (Rows rows = connection.run(statement, filter.saga, filter.key, filter.type, filter.code, filter.madeBy,
                                  std::min<std::size_t>(max, INT32_MAX));
       rows.next();) {
    const DeadLetter newest = deadLetterOf(rows);
    groups.push_back({newest.address.saga, rows.get<std::string>(letterColumnCount), newest.problem.code,
                      rows.get<std::uint64_t>(letterColumnCount + 1), rows.get<Instant>(letterColumnCount + 2),
                      rows.get<Instant>(letterColumnCount + 3), newest.problem.message});
  }
  return groups;
}

}  // namespace skald::postgres
