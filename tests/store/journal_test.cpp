#include <fmt/format.h>

#include "runtime/store/sqlite/database.hpp"
#include "tests/store/stores.hpp"
#include "tests/support/seeds.hpp"

namespace skald::testing {
namespace {

/// What a `kill -9` would leave, opened as a store.
void restartFromCopy(const OnSqlite& running, OnSqlite& restarted) {
  restarted.close();
  remove_all(restarted.folder());
  copy(running.folder(), restarted.folder());
  restarted.reopen();
}

/// Commits as an engine makes them, so that most rows go through the journal and many retire from it.
class Traffic {
 public:
  static constexpr std::uint64_t instances = 150;

  explicit Traffic(std::mt19937_64& random) : random_{random} {}

  std::vector<Unit> next() {
    ++round_;
    std::vector<Unit> units;
    for (std::uint64_t serial = 1; serial <= instances; ++serial) {
      if (random_() % (serial % 3 == 0 ? 60 : 3) == 0) units.push_back(step(serial));
    }
    return units;
  }

 private:
  Unit step(std::uint64_t serial) {
    const std::uint64_t stamp = ++stamps_[serial];
    InstanceWrite write = writeOf(serial, stamp);
    write.row.body.resize(random_() % 50 == 0 ? 20'000 : 4000);
    write.row.state = fmt::format("S{}", random_() % 3);
    write.row.wakeAt = random_() % 3 == 0 ? never : second(static_cast<std::int64_t>(random_() % 20));
    write.audit.push_back({.messageId = fmt::format("{}.{}", serial, stamp)});
    if (random_() % 20 == 0) write.parts.push_back({"part", write.audit.back().messageId});
    Unit unit{.instances = {write}};
    if (const auto sent = sent_.extract(serial)) unit.outbox.push_back({sent.mapped()});
    const OutboxKey key{serial % 2 == 0 ? "even" : "odd", second(round_), serial, 1};
    unit.outbox.push_back({key, messageOf(write.audit.back().messageId), serial % 2 == 0 || random_() % 40 != 0});
    sent_[serial] = key;
    return unit;
  }

  std::mt19937_64& random_;
  std::int64_t round_ = 0;
  std::map<std::uint64_t, std::uint64_t> stamps_;
  std::map<std::uint64_t, OutboxKey> sent_;
};

/// By the reads that leave the journal as it is.
std::string describeRows(StoreDriver& store) {
  const DueInstances due = store.due(second(10), 20);
  std::string text = fmt::format("due {} {}\n", fmt::join(due.serials, ","), due.next.time_since_epoch().count());
  for (std::uint64_t serial = 1; serial <= Traffic::instances; ++serial) {
    const auto stored = store.load({.addresses = {writeOf(serial).row.address}}).byAddress.at(0);
    if (!stored) continue;
    text += fmt::format("{} {} {} {} {}:", stored->row.serial, stored->row.stamp, stored->row.state,
                        stored->row.body.size(), stored->parts.empty() ? "" : stored->parts[0].body.value());
    for (const auto& record : store.all<AuditRecord>(&Store::history, stored->row.address, 50)) {
      text += " " + record.messageId;
    }
    text += "\n";
  }
  return text;
}

}  // namespace

TEST_CASE("what is in the journal is read, retires and survives a crash") {
  forSeeds(2, [](std::mt19937_64& random) {
    InMemory memory;
    OnSqlite sqlite;
    Traffic traffic{random};
    for (int round = 1; round <= 70; ++round) {
      const std::vector<Unit> batch = traffic.next();
      REQUIRE(memory.tryCommit(batch).value() == sqlite.tryCommit(batch).value());
      if (round % 35 == 0) REQUIRE(describeRows(memory) == describeRows(sqlite));
    }
    sqlite::Database file{sqlite.folder() / "skald.db", sqlite::Database::Access::Read};
    CHECK(file.number("SELECT min(id) FROM journal") > 1);

    OnSqlite restarted;
    restartFromCopy(sqlite, restarted);
    CHECK(memory.totals() == sqlite.totals());
    CHECK(file.number("SELECT count(*) FROM journal") == 0);
    memory.reopen();
    CHECK(describeRows(memory) == describeRows(restarted));
    CHECK(memory.totals() == restarted.totals());
    for (const char* queue : {"even", "odd"}) CHECK(memory.claim(queue, 1000) == restarted.claim(queue, 1000));
  });
}

}  // namespace skald::testing
