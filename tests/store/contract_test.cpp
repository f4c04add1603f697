#include <algorithm>

#include "tests/store/postgres_driver.hpp"

#define STORE_TEST(name) TEST_CASE_TEMPLATE(name, Driver, InMemory, OnSqlite, OnPostgres)

namespace skald::testing {
namespace {

InstanceWrite holding(InstanceWrite write, std::string value, bool live = true, bool unique = true) {
  write.indexed.push_back({{"Order", "tracking", std::move(value)}, live, unique});
  return write;
}

OutboxRow queued(const std::string& queue, Number number, bool claimed = false, std::size_t bytes = 2) {
  return {{queue, second(number), 1, number}, messageOf("m" + std::to_string(number), bytes), claimed};
}

DeadLetter letterOf(std::string id, std::string key, std::string code) {
  return {.id = std::move(id),
          .kind = DeadLetter::Kind::Command,
          .address = {"Order", std::move(key)},
          .message = *messageOf("m"),
          .problem = {std::move(code), "why"},
          .time = second(5),
          .attempts = {{1, second(4), "down"}}};
}

}  // namespace

STORE_TEST("an instance comes back as it was written, by address and by serial, after a restart") {
  Driver store;
  InstanceWrite write = writeOf(7);
  write.row.address.key = std::string{"it's\0; DROP TABLE \xff", 19};
  write.row.body = std::string{"\0\x80", 2};
  write.row.startedAt = second(-3);
  write.row.wakeAt = second(9);
  store.save({.instances = {write}});
  store.reopen();
  const std::uint64_t fresh = store.freshSerial();
  CHECK(fresh > 7);
  CHECK(store.freshSerial() > fresh);

  const Loaded loaded = store.load({.addresses = {{"Order", "it's"}, write.row.address}, .serials = {7, UINT64_MAX}});
  CHECK_FALSE(loaded.byAddress.at(0));
  CHECK_FALSE(loaded.bySerial.at(1));
  for (const auto& found : {loaded.byAddress.at(1), loaded.bySerial.at(0)}) {
    REQUIRE(found);
    CHECK(found->row.address == write.row.address);
    CHECK(found->row.body == write.row.body);
    CHECK(found->row.startedAt == second(-3));
    CHECK(found->row.wakeAt == second(9));
  }
}

STORE_TEST("parts are added, replaced and removed") {
  Driver store;
  InstanceWrite first = writeOf(1);
  first.parts = {{"a", "1"}, {"b", "2"}, {"", ""}};
  InstanceWrite next = writeOf(1, 2);
  next.parts = {{"a", std::nullopt}, {"b", "3"}, {"absent", std::nullopt}};
  store.save({.instances = {first}});
  store.save({.instances = {next}});
  std::map<std::string, std::string> parts;
  const StoredInstance stored = store.find(1).value();
  for (const Part& part : stored.parts) parts[part.key] = part.body.value();
  CHECK(parts == std::map<std::string, std::string>{{"", ""}, {"b", "3"}});
}

STORE_TEST("a refused unit leaves nothing, and the rest of its batch is whole") {
  Driver store;
  store.save({.instances = {writeOf(1), writeOf(2)}});
  InstanceWrite sameAddress = writeOf(5);
  sameAddress.row.address.key = "k2";
  const auto statuses = store.tryCommit({
      {.instances = {writeOf(3)}, .events = {messageOf("kept")}},
      {.instances = {writeOf(4), writeOf(1, 3)}, .outbox = {queued("q", 1)}, .events = {messageOf("lost")}},
      {.instances = {sameAddress}},
      {.instances = {writeOf(6)}, .outbox = {queued("q", 2)}},
  });
  using enum CommitStatus;
  CHECK(*statuses == std::vector{Ok, Conflict, KeyTaken, Ok});
  CHECK(store.keys({}) == Names{"k1", "k2", "k3", "k6"});
  CHECK(store.find(1)->row.stamp == 1);
  CHECK(store.claim("q", 9) == Names{"m2"});
  CHECK(store.events({})->items.size() == 1);
}

STORE_TEST("a unique value has one live holder, and can move within a unit") {
  Driver store;
  const IndexKey value{"Order", "tracking", "T"};
  store.save({.instances = {holding(writeOf(1), "T"), writeOf(2)}});
  CHECK(store.commit({.instances = {holding(writeOf(2, 2), "T")}}) == CommitStatus::KeyTaken);

  InstanceWrite finishing = holding(writeOf(1, 2), "T", false);
  finishing.unindexed = {{value, true, true}};
  store.save({.instances = {holding(writeOf(2, 2), "T"), finishing}});
  CHECK(store.load({.lookups = {value}}).holders.at(0) == Names{"k2"});
  CHECK(store.keys({.indexed = value}, 1) == Names{"k1", "k2"});
}

STORE_TEST("due instances come earliest first, with the next time") {
  Driver store;
  Unit unit{.instances = {writeOf(1), writeOf(2), writeOf(3), writeOf(4)}};
  for (int i = 0; i < 3; ++i) unit.instances[i].row.wakeAt = second(30 - 10 * i);
  store.save(unit);
  CHECK(store.due(second(20), 9).serials == std::vector<std::uint64_t>{3, 2});
  CHECK(store.due(second(20), 9).next == second(30));
  CHECK(store.due(second(20), 1).next == second(20));
  store.save({.instances = {writeOf(1, 2)}});
  CHECK(store.due(second(20), 9).next == never);
}

STORE_TEST("outbox rows are claimed once, in order, until the store is opened again") {
  Driver store;
  store.save({.outbox = {queued("q", 4), queued("q", 2), queued("q", 3, true), queued("r", 5), queued("q", 6)}});
  CHECK(store.claim("q", 2) == Names{"m2", "m4"});
  store.save({.outbox = {queued("q", 1), {queued("q", 4).key, nullptr}}});
  CHECK(store.claim("q", 9) == Names{"m1", "m6"});
  CHECK(store.claim("q", 9).empty());
  store.reopen();
  CHECK(store.claim("q", 9) == Names{"m1", "m2", "m3", "m6"});
}

STORE_TEST("a claim keeps to its bytes, but takes at least one row") {
  Driver store;
  store.save({.outbox = {queued("q", 1, false, 90'000), queued("q", 2, false, 20'000), queued("q", 3, false, 20'000),
                         queued("q", 4, false, 20'000)}});
  store.reopen();
  CHECK(store.claim("q", 9, 50'000) == Names{"m1"});
  CHECK(store.claim("q", 9, 50'000) == Names{"m2", "m3"});
}

STORE_TEST("a long history reads in order at any page size") {
  Driver store;
  std::uint64_t revision = 0;
  for (std::uint64_t stamp = 1; stamp <= 10; ++stamp) {
    Unit unit{.instances = {writeOf(1, stamp), writeOf(2, stamp)}};
    for (int i = 0; i < 64; ++i) unit.instances[0].audit.push_back({.revision = ++revision});
    unit.instances[1].audit.push_back({.revision = 0});
    store.save(unit);
  }
  for (const std::size_t limit : {7, 127, 128, 640, 1000}) {
    const auto records = store.template all<AuditRecord>(&Store::history, Address{"Order", "k1"}, limit);
    REQUIRE(records.size() == revision);
    std::uint64_t expected = 0;
    CHECK(std::ranges::all_of(records, [&](const AuditRecord& record) { return record.revision == ++expected; }));
  }
  const auto missing = store.template await<Page<AuditRecord>>(&Store::history, Address{"Order", "k3"}, PageRequest{});
  CHECK(missing.problem().code == "not_found");
}

STORE_TEST("lists filter by saga, state and status, and skip absent instances") {
  Driver store;
  Unit unit{.instances = {writeOf(1), writeOf(2), writeOf(3), writeOf(4), writeOf(5)}};
  unit.instances[1].row.status = Status::Absent;
  unit.instances[2].row.address.saga = "Trip";
  unit.instances[3].row.state = "Done";
  unit.instances[4].row.status = Status::Stuck;
  store.save(unit);
  CHECK(store.keys({.saga = "Order"}) == Names{"k1", "k4", "k5"});
  CHECK(store.keys({.states = {"Done", "Other"}}) == Names{"k4"});
  CHECK(store.keys({.status = Status::Stuck}) == Names{"k5"});
}

STORE_TEST("the feed goes on from any cursor that it gave, and from no other") {
  Driver store;
  const std::string start = store.events({})->next;
  store.save({.events = {messageOf("a"), messageOf("b"), messageOf("c")}});
  const auto page = store.events({start, 2}).value();
  REQUIRE(page.items.size() == 2);
  CHECK(store.events({page.items[0].first})->items.at(0).second.id == "b");
  const auto rest = store.events({page.next}).value();
  CHECK(rest.items.at(0).second.id == "c");
  CHECK(store.events({rest.next})->next == rest.next);
  for (const char* cursor : {"x", "-1", "1x", "99999999999999999999999"}) {
    CHECK(store.events({cursor}).problem().code == "invalid_cursor");
  }
}

STORE_TEST("dead letters are filtered, shown and removed once") {
  Driver store;
  store.save({.deadLetters = {letterOf("a", "k1", "x"), letterOf("b", "k2", "y"), letterOf("c", "k1", "y")}});
  CHECK(store.letters({.key = "k1"}) == Names{"a", "c"});
  CHECK(store.letters({.type = "Ping", .code = "y"}) == Names{"b", "c"});
  const auto shown = store.template await<std::optional<DeadLetter>>(&Store::deadLetter, "b").value();
  CHECK(shown.value().problem == Problem{"y", "why"});
  CHECK(shown.value().attempts.at(0).error == "down");
  store.save({.removedDeadLetters = {"b"}});
  CHECK(store.commit({.removedDeadLetters = {"a", "b"}}) == CommitStatus::Conflict);
  CHECK(store.letters({}) == Names{"a", "c"});
}

STORE_TEST("a stored definition never changes") {
  Driver store;
  store.save({.definitions = {{"Order", 1, "f", "code", second(1)}}});
  CHECK(store.commit({.definitions = {{"Order", 1, "g", "other", second(2)}}}) == CommitStatus::Conflict);
  const Opening opening = store.reopen();
  REQUIRE(opening.definitions.size() == 1);
  CHECK(opening.definitions[0].bytecode == "code");
}

}  // namespace skald::testing
