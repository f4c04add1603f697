#include <fmt/format.h>

#include "tests/store/postgres_driver.hpp"
#include "tests/support/seeds.hpp"

namespace skald::testing {
namespace {

constexpr std::uint64_t instanceCount = 12;

/// Makes batches over a small world, so that stamps, unique values and outbox keys often collide.
class BatchMaker {
 public:
  explicit BatchMaker(std::mt19937_64& random) : random_{random} {}

  std::uint64_t below(std::uint64_t bound) { return random_() % bound; }
  std::string name(const char* prefix, std::uint64_t bound) { return prefix + std::to_string(below(bound)); }

  std::vector<Unit> batch(StoreDriver& current) {
    std::vector<Unit> units(1 + below(3));
    for (std::uint64_t serial = 1; serial <= instanceCount; ++serial) {
      if (below(3) == 0) units[below(units.size())].instances.push_back(write(serial, current.find(serial)));
    }
    for (Unit& unit : units) {
      for (std::uint64_t left = below(4); left > 0; --left) unit.outbox.push_back(outboxRow());
      const std::uint64_t serial = 1 + below(instanceCount);
      const Address address = writeOf(serial).row.address;
      if (below(3) == 0) unit.events.push_back(messageOf(Instance{.serial = serial}.idOf(++ids_).text(), 3));
      if (below(2) == 0)
        unit.deadLetters.push_back({.id = freshId(), .address = address, .problem = {name("c", 2), freshId()}});
      if (below(8) == 0) unit.notes.push_back({address, {.messageId = freshId()}});
      if (below(12) == 0) unit.erasures.push_back({address, serial});
      if (const Names ids = current.letters({}); !ids.empty() && below(4) == 0) {
        unit.removedDeadLetters.push_back(ids[below(ids.size())]);
      }
    }
    return units;
  }

 private:
  std::string freshId() { return std::to_string(++ids_); }

  InstanceWrite write(std::uint64_t serial, const std::optional<StoredInstance>& stored) {
    InstanceWrite write = writeOf(serial, stored ? stored->row.stamp + 1 + (below(12) == 0 ? 1 : 0) : 1);
    write.row.state = name("S", 3);
    write.row.status = static_cast<Status>(below(7));
    write.row.wakeAt = below(3) == 0 ? never : second(static_cast<std::int64_t>(below(20)));
    write.row.flags = static_cast<Flags>(below(4));
    if (below(2) == 0) write.parts.push_back({name("p", 4), below(3) == 0 ? std::nullopt : std::optional{freshId()}});
    if (below(2) == 0) write.unindexed.push_back(entry());
    if (below(3) == 0) write.indexed.push_back(entry());
    for (std::uint64_t left = below(40); left > 0; --left) write.audit.push_back({.messageId = freshId()});
    return write;
  }

  IndexEntry entry() {
    const bool unique = below(2) == 0;
    return {{"Order", unique ? "unique" : "shared", name("v", 3)}, below(3) != 0, unique};
  }

  OutboxRow outboxRow() {
    OutboxKey key{name("q", 2), second(static_cast<std::int64_t>(below(4))), below(2), static_cast<Number>(below(2))};
    return {std::move(key), below(3) == 0 ? nullptr : messageOf(freshId(), below(5) == 0 ? 10'000 : 2), below(3) == 0};
  }

  std::mt19937_64& random_;
  Number ids_ = 0;
};

std::string describeInstance(StoreDriver& store, const StoredInstance& stored) {
  const InstanceRow& row = stored.row;
  std::set<std::string> parts;
  for (const Part& part : stored.parts) parts.insert(part.key + "=" + part.body.value());
  std::string text = fmt::format("{} {} {} {} {} [{}]", row.address.key, row.stamp, row.state, row.body,
                                 row.wakeAt.time_since_epoch().count(), fmt::join(parts, ","));
  for (const auto& record : store.all<AuditRecord>(&Store::history, row.address, 50)) text += " " + record.messageId;
  return text + "\n";
}

std::string describeAll(StoreDriver& store) {
  std::string text;
  const auto add = [&](const auto& items) { text += fmt::format("{}\n", fmt::join(items, ",")); };
  for (std::uint64_t serial = 1; serial <= instanceCount; ++serial) {
    if (const auto stored = store.find(serial)) text += describeInstance(store, *stored);
  }
  for (const char* field : {"unique", "shared"}) {
    for (const char* value : {"v0", "v1", "v2"}) {
      const IndexKey key{"Order", field, value};
      const Names holders = store.load({.lookups = {key}}).holders.at(0);
      add(std::set(holders.begin(), holders.end()));
      add(store.keys({.indexed = key}));
    }
  }
  add(store.keys({.states = {"S0", "S2"}}));
  add(store.keys({.status = Status::Running}));
  add(store.keys({.liveOnly = true}, 2, true));
  add(store.keys({.indexed = IndexKey{"Order", "shared", "v0"}, .addresses = {{{"Order", "k3"}, {"Order", "k0"}}}}));
  add(store.letters({}, true));
  add(store.due(second(10), 4).serials);
  add(store.letters({.code = "c1"}));
  for (const auto& event : store.events({.limit = 1000}).value().items)
    text += " " + event.second.id + event.second.data;
  add(store.keys({.flags = flag::breached}));
  for (const auto& group :
       store.await<std::vector<DeadLetterGroup>>(&Store::deadLetterGroups, DeadLetterFilter{}, 9).value()) {
    text += fmt::format("{} {} {}\n", group.code, group.count, group.example);
  }
  for (const auto& [cursor, address, record] :
       store.await<Page<AuditEntry>>(&Store::auditTrail, PageRequest{.limit = 20'000}).value().items) {
    text += fmt::format("{} {} {} {}\n", address.key, record.messageId, record.revision, record.to);
  }
  return text;
}

}  // namespace

TEST_CASE_TEMPLATE("a durable store agrees with the memory store", Driver, OnSqlite, OnPostgres) {
  forSeeds(std::is_same_v<Driver, OnSqlite> ? 12 : 4, [](std::mt19937_64& random) {
    InMemory memory;
    Driver durable;
    BatchMaker maker{random};
    for (int round = 1; round <= 60; ++round) {
      const std::vector<Unit> batch = maker.batch(memory);
      const auto expected = memory.tryCommit(batch).value();
      const auto actual = durable.tryCommit(batch).value();
      // A unit with two faults may be refused for either.
      for (std::size_t i = 0; i < batch.size(); ++i) {
        REQUIRE((expected[i] == CommitStatus::Ok) == (actual[i] == CommitStatus::Ok));
      }
      const std::string queue = maker.name("q", 2);
      const std::size_t max = 1 + maker.below(3);
      REQUIRE(memory.claim(queue, max) == durable.claim(queue, max));
      if (maker.below(20) == 0) {
        memory.reopen();
        durable.reopen();
      }
      REQUIRE(memory.totals() == durable.totals());
      if (round % 15 == 0) REQUIRE(describeAll(memory) == describeAll(durable));
    }
  });
}

}  // namespace skald::testing
