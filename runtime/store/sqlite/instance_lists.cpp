#include "runtime/store/sqlite/instance_lists.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "runtime/store/sqlite/schema.hpp"
#include "runtime/store/sqlite/tally_tables.hpp"

namespace skald::sqlite {
namespace {

// Enough for a page of 100 with one match in each block.
constexpr std::size_t blocksPerPage = 128;
constexpr std::size_t serialsPerPage = 4096;

}  // namespace

/// The first few ranges of `width` serials that any source offers within a stretch.
class InstanceLists::Candidates {
 public:
  Candidates(const Stretch& rest, std::uint64_t width, std::size_t most) : rest_{rest}, width_{width}, most_{most} {}

  /// False if it lies beyond those that are kept.
  bool add(std::uint64_t index) {
    indexes_.insert(index);
    if (indexes_.size() <= most_) return true;
    isPartial_ = true;
    return indexes_.extract(rest_.backwards ? indexes_.begin() : std::prev(indexes_.end())).value() != index;
  }
  /// The rows must come in the stretch's order.
  void addAll(Rows rows) {
    for (bool wantsMore = true; wantsMore && rows.next();) wantsMore = add(rows.get<std::uint64_t>(0));
  }
  void addSerial(std::uint64_t serial) {
    if (rest_.contains(serial)) add(serial);
  }

  [[nodiscard]] bool isPartial() const { return isPartial_; }
  [[nodiscard]] std::vector<Stretch> inOrder() const {
    std::vector<Stretch> stretches;
    stretches.reserve(indexes_.size());
    for (const std::uint64_t index : indexes_) {
      const std::uint64_t first = index * width_;
      stretches.push_back({std::max(first, rest_.low), std::min(first + width_ - 1, rest_.high), rest_.backwards});
    }
    if (rest_.backwards) std::ranges::reverse(stretches);
    return stretches;
  }

 private:
  Stretch rest_;
  std::uint64_t width_;
  std::size_t most_;
  std::set<std::uint64_t> indexes_;
  bool isPartial_ = false;
};

InstanceLists::InstanceLists(Database& database, InstanceFinder& finder)
    : database_{database},
      finder_{finder},
      rows_{database,
            fmt::format("SELECT {} FROM instances WHERE serial BETWEEN ? AND ? ORDER BY serial", instanceColumns)},
      blocks_{database,
              "SELECT block FROM instance_blocks "
              "WHERE saga = ? AND version = ? AND state = ? AND status = ? AND block BETWEEN ? AND ? ORDER BY block"},
      holders_{database,
               "SELECT serial FROM index_entries "
               "WHERE saga = ? AND field = ? AND value = ? AND live = ? AND serial BETWEEN ? AND ? ORDER BY serial"},
      flagged_{database,
               "SELECT serial FROM instances INDEXED BY instances_flagged "
               "WHERE flags <> 0 AND flags & ? AND serial BETWEEN ? AND ? ORDER BY serial"},
      body_{database, "SELECT body FROM instances WHERE serial = ?"} {}

Page<InstanceRow> InstanceLists::page(const InstanceFilter& filter, const PageRequest& request) {
  const Candidates found = candidates(filter, Stretch::after(request));
  Page<InstanceRow> page;
  for (const Stretch& stretch : found.inOrder()) {
    for (Rows rows = rows_[stretch].query(stretch.low, stretch.high); rows.next();) {
      if (!admits(filter, rows)) continue;
      if (page.items.size() == request.limit) {
        page.next = page.items.empty() ? request.after : std::to_string(page.items.back().serial);
        return page;
      }
      page.items.push_back(instanceRowOf(rows));
    }
    if (found.isPartial()) page.next = std::to_string(stretch.last());
  }
  return page;
}

// Where the totals cannot tell, page by page, since one long read would keep the log from being checkpointed.
Census InstanceLists::census(const InstanceFilter& filter) {
  Census census;
  if (filter.followsTotals()) {
    for (const Totals::Instances& group : readInstanceTotals(database_)) {
      if (!filter.admits(group.saga, group.version, group.state, group.status)) continue;
      census[{group.saga, group.version}].add(group.status, group.count);
    }
    return census;
  }
  PageRequest request{.limit = serialsPerPage};
  do {
    Page<InstanceRow> some = page(filter, request);
    for (const InstanceRow& row : some.items) census[{row.address.saga, row.version}].add(row.status);
    request.after = std::move(some.next);
  } while (!request.after.empty());
  return census;
}

InstanceLists::Candidates InstanceLists::candidates(const InstanceFilter& filter, const Stretch& rest) {
  Candidates found{rest, 1, serialsPerPage};
  if (filter.addresses) {
    for (const Address& address : *filter.addresses) {
      const auto entry = finder_.consistently([&] { return finder_.byAddress(address); });
      if (entry) found.addSerial(entry->row.serial);
    }
  } else if (filter.trace) {
    found.addSerial(serialBehind(*filter.trace));
    addHolders(found, traceKeyOf(*filter.trace), rest);
  } else if (filter.indexed) {
    addHolders(found, *filter.indexed, rest);
  } else if (filter.flags != 0) {
    found.addAll(flagged_[rest].query(filter.flags, rest.low, rest.high));
  } else {
    return blocks(filter, rest);
  }
  return found;
}

InstanceLists::Candidates InstanceLists::blocks(const InstanceFilter& filter, const Stretch& rest) {
  Candidates found{rest, serialsInBlock, blocksPerPage};
  for (const auto& [saga, version, state, status, count] : readInstanceTotals(database_)) {
    if (!filter.admits(saga, version, state, status)) continue;
    found.addAll(
        blocks_[rest].query(saga, version, state, status, rest.low / serialsInBlock, rest.high / serialsInBlock));
  }
  return found;
}

void InstanceLists::addHolders(Candidates& found, const IndexKey& key, const Stretch& rest) {
  for (const bool live : {false, true}) {
    found.addAll(holders_[rest].query(key.saga, key.field, key.value, live, rest.low, rest.high));
  }
}

bool InstanceLists::holds(const IndexKey& key, std::uint64_t serial) {
  Statement& holders = holders_[Stretch{}];
  return holders.finds(key.saga, key.field, key.value, false, serial, serial) ||
         holders.finds(key.saga, key.field, key.value, true, serial, serial);
}

bool InstanceLists::began(TraceId trace, std::uint64_t serial) {
  return serial == serialBehind(trace) &&
         hasBegun({.serial = serial, .body = body_.first<std::string>(serial).value_or("")}, trace);
}

bool InstanceLists::admits(const InstanceFilter& filter, const Rows& rows) {
  constexpr int sagaColumn = 1, versionColumn = 4, stateColumn = 5, statusColumn = 6;
  if (!filter.admits(rows.bytes(sagaColumn), rows.get<std::uint32_t>(versionColumn), rows.bytes(stateColumn),
                     rows.get<Status>(statusColumn))) {
    return false;
  }
  const InstanceRow row = instanceRowOf(rows);
  return filter.admits(row) && (!filter.indexed || holds(*filter.indexed, row.serial)) &&
         (!filter.trace || began(*filter.trace, row.serial) || holds(traceKeyOf(*filter.trace), row.serial));
}

}  // namespace skald::sqlite
