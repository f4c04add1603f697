#include "runtime/store/postgres/instance_lists.hpp"

#include <fmt/core.h>

#include "runtime/store/common/stretch.hpp"
#include "runtime/store/postgres/loading.hpp"
#include "runtime/store/postgres/schema.hpp"

namespace skald::postgres {
namespace {

// How much one page looks at.
constexpr std::size_t blocksInPage = 128;
constexpr std::size_t serialsInPage = 4096;

std::vector<Totals::Instances> readGroups(Connection& connection) {
  connection.run("SELECT fold_tallies()");
  std::vector<Totals::Instances> groups;
  for (Rows rows = connection.run(
           "SELECT saga, version, state, status, total FROM totals WHERE status > 0 AND total > 0 ORDER BY 1, 2, 3, 4");
       rows.next();) {
    Totals::Instances& group = groups.emplace_back();
    rows.read(group.saga, group.version, group.state, group.status, group.count);
  }
  return groups;
}

std::vector<Totals::Instances> groupsFor(Connection& connection, const InstanceFilter& filter) {
  std::vector<Totals::Instances> groups = readGroups(connection);
  std::erase_if(groups, [&](const Totals::Instances& group) {
    return !filter.admits(group.saga, group.version, group.state, group.status) ||
           (filter.erasable && !isFinished(group.status));
  });
  return groups;
}

/// Finds the ranges of serials in which a filter's matches may lie, a bounded number at a time, and looks in those.
class Search {
 public:
  Search(Connection& connection, const InstanceFilter& filter) : connection_{connection}, filter_{filter} {
    if (!filter.trace) return;
    const auto stored = loadInstances(connection, {.serials = {serialBehind(*filter.trace)}}).bySerial.front();
    if (stored && hasBegun(stored->row, *filter.trace)) traceBeginner_ = stored->row.serial;
  }

  /// Gives the last serial that the ranges cover if there may be more after it.
  std::optional<std::uint64_t> narrow(const Stretch& stretch) {
    order_ = stretch.backwards ? "DESC" : "";
    const bool byBlocks = !filter_.addresses && !filter_.trace && !filter_.indexed && filter_.flags == 0;
    const unsigned bits = byBlocks ? blockBits : 0;
    lows_.clear();
    highs_.clear();
    for (Rows rows = byBlocks ? blocks(stretch) : serials(stretch); rows.next();) {
      const auto found = rows.get<std::uint64_t>(0);
      lows_.push_back(std::max(found << bits, stretch.low));
      highs_.push_back(std::min(((found + 1) << bits) - 1, stretch.high));
    }
    if (lows_.size() < (byBlocks ? blocksInPage : serialsInPage)) return std::nullopt;
    return stretch.backwards ? lows_.back() : highs_.back();
  }

  /// The matches, in order, are `i` in the statement that `select` and `rest` make.
  Rows look(std::string_view select, std::string_view rest, std::size_t limit) {
    std::vector<Status> statuses;
    for (auto number = static_cast<int>(Status::Running); number <= static_cast<int>(Status::Failed); ++number) {
      const auto status = static_cast<Status>(number);
      const bool fits = status == filter_.status.value_or(status) && (!filter_.liveOnly || isLive(status));
      if (fits && (!filter_.erasable || isFinished(status))) statuses.push_back(status);
    }
    const auto statement =
        fmt::format(R"(
SELECT {} FROM unnest($1::bigint[], $2::bigint[]) r(low, high), LATERAL (
  SELECT * FROM instances m WHERE serial BETWEEN r.low AND r.high AND status = ANY ($3::bigint[])
    AND ($4 = '' OR saga = $4) AND (cardinality($5::bytea[]) = 0 OR state = ANY ($5))
    AND (cardinality($6::bigint[]) = 0 OR version = ANY ($6)) AND flags & $7 = $7 AND NOT ($8 AND erased)
    AND CASE WHEN status IN ({}, {}) THEN updated_at ELSE entered_at END <= $9
    AND ($10 IS NULL OR EXISTS (
      SELECT FROM entries e WHERE e.key = $10 AND e.live IN (false, true) AND e.serial = m.serial OFFSET 0))
    AND ($11 IS NULL OR serial = $12 OR EXISTS (
      SELECT FROM entries e WHERE e.key = $11 AND NOT e.live AND e.serial = m.serial OFFSET 0))
  ORDER BY serial {} OFFSET 0) i {} LIMIT $13)",
                    select, static_cast<int>(Status::Succeeded), static_cast<int>(Status::Failed), order_, rest);
    return connection_.run(statement, lows_, highs_, statuses, filter_.saga, filter_.states, filter_.versions,
                           filter_.flags, filter_.erasable, filter_.restingSince, indexedKey(), traceKey(),
                           traceBeginner_, limit);
  }

 private:
  [[nodiscard]] std::optional<std::string> indexedKey() const {
    return filter_.indexed ? std::optional{entryKeyOf(*filter_.indexed)} : std::nullopt;
  }
  [[nodiscard]] std::optional<std::string> traceKey() const {
    return filter_.trace ? std::optional{entryKeyOf(traceKeyOf(*filter_.trace))} : std::nullopt;
  }

  Rows blocks(const Stretch& stretch) {
    std::vector<std::string> sagas;
    std::vector<std::uint32_t> versions;
    std::vector<std::string> states;
    std::vector<Status> statuses;
    for (Totals::Instances& group : groupsFor(connection_, filter_)) {
      sagas.push_back(std::move(group.saga));
      versions.push_back(group.version);
      states.push_back(std::move(group.state));
      statuses.push_back(group.status);
    }
    return connection_.run(fmt::format(R"(
SELECT DISTINCT block FROM unnest($1::bytea[], $2::bigint[], $3::bytea[], $4::bigint[]) g(saga, version, state, status),
LATERAL (SELECT block FROM blocks b WHERE (b.saga, b.version, b.state, b.status) = (g.saga, g.version, g.state, g.status)
         AND block BETWEEN $5 AND $6 ORDER BY block {0} LIMIT $7) b ORDER BY block {0} LIMIT $7)",
                                       order_),
                           sagas, versions, states, statuses, stretch.low >> blockBits, stretch.high >> blockBits,
                           blocksInPage);
  }

  Rows serials(const Stretch& stretch) {
    const auto among = [&](const std::string& source, const auto&... more) {
      return connection_.run(
          fmt::format("SELECT DISTINCT serial FROM ({}) s WHERE serial BETWEEN $1 AND $2 ORDER BY serial {} LIMIT $3",
                      source, order_),
          stretch.low, stretch.high, serialsInPage, more...);
    };
    const auto first = [&](std::string_view source) {
      return fmt::format("(SELECT serial FROM {} AND serial BETWEEN $1 AND $2 ORDER BY serial {} LIMIT $3)", source,
                         order_);
    };
    if (filter_.addresses) {
      std::vector<std::string_view> sagas;
      std::vector<std::string_view> keys;
      for (const Address& address : *filter_.addresses) {
        sagas.emplace_back(address.saga);
        keys.emplace_back(address.key);
      }
      return among(
          "SELECT serial FROM unnest($4::bytea[], $5::bytea[]) a(saga, key), "
          "LATERAL (SELECT serial FROM instances WHERE key = a.key AND saga = a.saga OFFSET 0) i",
          sagas, keys);
    }
    if (!filter_.trace && !filter_.indexed)
      return among(first("instances WHERE flags <> 0 AND flags & $4 = $4"), filter_.flags);
    return among(fmt::format("{} UNION ALL {} UNION ALL SELECT $5", first("entries WHERE key = $4 AND live"),
                             first("entries WHERE key = $4 AND NOT live")),
                 filter_.trace ? traceKey() : indexedKey(), traceBeginner_);
  }

  Connection& connection_;
  const InstanceFilter& filter_;
  std::uint64_t traceBeginner_ = 0;
  std::string_view order_;
  std::vector<std::uint64_t> lows_, highs_;
};

}  // namespace

Totals readTotals(Connection& connection) {
  Totals totals{.instances = readGroups(connection)};
  for (Rows rows = connection.run(R"(
SELECT saga, total, least(
  (SELECT min(queued_at) FROM outbox WHERE claimant IS NULL AND queue = t.saga),
  (SELECT min(queued_at) FROM outbox WHERE claimant IS NOT NULL AND queue = t.saga AND message IS NOT NULL))
FROM totals t WHERE status = -1 AND total > 0 ORDER BY 1)");
       rows.next();) {
    if (rows.isNull(2)) continue;  // it has been emptied since
    Totals::Queue& queue = totals.queues.emplace_back();
    rows.read(queue.name, queue.length, queue.oldest);
  }
  totals.deadLetters = connection.run("SELECT count(*) FROM dead_letters").single<std::uint64_t>();
  return totals;
}

Page<InstanceRow> listInstances(Connection& connection, const InstanceFilter& filter, const PageRequest& request) {
  const Stretch stretch = Stretch::after(request);
  Search search{connection, filter};
  Page<InstanceRow> page;
  if (const auto reached = search.narrow(stretch)) page.next = std::to_string(*reached);
  const std::size_t limit = std::clamp<std::size_t>(request.limit, 1, 20'000);
  for (Rows rows = search.look(instanceColumns, "", limit + 1); rows.next();) {
    if (page.items.size() == limit) {
      page.next = std::to_string(page.items.back().serial);
    } else {
      page.items.push_back(instanceRowOf(rows));
    }
  }
  return page;
}

Census takeCensus(Connection& connection, const InstanceFilter& filter) {
  Census census;
  if (filter.followsTotals()) {
    for (const auto& group : groupsFor(connection, filter))
      census[{group.saga, group.version}].add(group.status, group.count);
    return census;
  }
  Search search{connection, filter};
  for (std::optional<std::uint64_t> reached = 0; reached;) {
    reached = search.narrow({.low = *reached + 1});
    for (Rows rows = search.look("saga, version, status, count(*)", "GROUP BY 1, 2, 3", INT32_MAX); rows.next();) {
      census[{rows.get<std::string>(0), rows.get<std::uint32_t>(1)}].add(rows.get<Status>(2),
                                                                         rows.get<std::uint64_t>(3));
    }
  }
  return census;
}

}  // namespace skald::postgres
