#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <sstream>

#include "runtime/store/sqlite/database.hpp"
#include "tests/store/stores.hpp"

namespace skald::testing {
namespace {

std::string bytesOf(const std::filesystem::path& file) {
  std::ostringstream content;
  content << std::ifstream{file, std::ios::binary}.rdbuf();
  return content.str();
}

void executeOn(const std::filesystem::path& file, const std::string& sql) {
  sqlite::Database{file, sqlite::Database::Access::Write}.execute(sql);
}

/// Makes writes past a file size fail, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    std::signal(SIGXFSZ, SIG_IGN);
    ::getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit lowered{bytes, before_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &lowered);
  }
  ~FileSizeLimit() { ::setrlimit(RLIMIT_FSIZE, &before_); }

 private:
  rlimit before_{};
};

}  // namespace

TEST_CASE("a data folder is private, and has one user at a time") {
  using std::filesystem::perms;
  OnSqlite store;
  CHECK(status(store.folder()).permissions() == perms::owner_all);
  CHECK(status(store.folder() / "skald.db-wal").permissions() == (perms::owner_read | perms::owner_write));
  const Problem problem = store.openAnother().problem();
  CHECK(problem.code == "data_in_use");
  CHECK(problem.message.find(store.folder().string()) != std::string::npos);
  store.save({.instances = {writeOf(1)}});
  store.close();
  CHECK_FALSE(exists(store.folder() / "skald.db-wal"));
  store.reopen();
  CHECK(store.find(1));
}

TEST_CASE("a key is found and guarded at every stage of its way into the index") {
  constexpr std::uint64_t perCommit = 14'000;
  constexpr std::uint64_t straggler = 2;  // its serial is handed out early, and stored late
  OnSqlite store;
  for (std::uint64_t round = 0; round < 16; ++round) {
    Unit unit;
    for (std::uint64_t serial = round * perCommit + 3; serial < (round + 1) * perCommit + 3; ++serial) {
      unit.instances.push_back(writeOf(serial));
    }
    if (round == 9) unit.instances.push_back(writeOf(straggler));
    store.save(std::move(unit));
    if (round % 4 == 2) store.reopen();

    for (std::uint64_t serial = round >= 9 ? straggler : 3; serial < (round + 1) * perCommit; serial += 6997) {
      InstanceWrite rival = writeOf(serial);
      CHECK(store.load({.addresses = {rival.row.address}}).byAddress.at(0).value().row.serial == serial);
      CHECK(store.await<Page<AuditRecord>>(&Store::history, rival.row.address, PageRequest{}));
      rival.row.serial = 1;
      CHECK(store.commit({.instances = {rival}}) == CommitStatus::KeyTaken);
    }
  }
  store.close();
  sqlite::Database database{store.folder() / "skald.db", sqlite::Database::Access::Read};
  CHECK(database.number("SELECT count(*) FROM addresses") >= 100'000);
  CHECK(database.number("SELECT sum(length(pairs)) / 16 FROM new_addresses") < 160'000);
}

TEST_CASE("after a start, stored keys are found while the filter fills and once it is full") {
  constexpr std::uint64_t stored = 180'000;  // so that the first 100,000 are in the table alone
  OnSqlite store;
  std::uint64_t next = 1;
  const auto create = [&](std::uint64_t count) {
    Unit unit;
    for (; count > 0; --count) unit.instances.push_back(writeOf(next++));
    store.save(std::move(unit));
  };
  while (next < stored) create(20'000);
  store.reopen();
  for (std::uint64_t round = 0; round < 16; ++round) {
    create(600);
    LoadRequest request;
    for (std::uint64_t serial = 1 + round; serial < next; serial += 499) {
      request.addresses.push_back(writeOf(serial).row.address);
    }
    REQUIRE(std::ranges::count(store.load(request).byAddress, false, &std::optional<StoredInstance>::has_value) == 0);
  }
  InstanceWrite rival = writeOf(7);
  rival.row.serial = next;
  CHECK(store.commit({.instances = {rival}}) == CommitStatus::KeyTaken);
}

TEST_CASE("a file that is not a store of this format is refused and left as it is") {
  OnSqlite store;
  store.save({.instances = {writeOf(1)}});
  store.close();
  const std::filesystem::path file = store.folder() / "skald.db";
  std::string cause = "damaged";
  SUBCASE("newer") {
    executeOn(file, "PRAGMA user_version = 2");
    cause = "store format 2";
  }
  SUBCASE("foreign") {
    resize_file(file, 0);
    executeOn(file, "CREATE TABLE recipes(name)");
    cause = "another program";
  }
  SUBCASE("text") { std::ofstream{file} << std::string(5000, 'x'); }
  SUBCASE("cut short") { resize_file(file, file_size(file) / 2); }
  SUBCASE("a table is gone") { executeOn(file, "DROP TABLE outbox"); }
  SUBCASE("only the log is left") {
    rename(file, store.folder() / "skald.db-wal");
    cause = "missing or empty";
  }
  const std::string before = bytesOf(file);
  const Problem problem = store.openAnother().problem();
  CHECK(problem.code == "invalid_store");
  CHECK_MESSAGE(problem.message.find(cause) != std::string::npos, problem.message);
  CHECK(bytesOf(file) == before);
}

TEST_CASE("the database itself refuses to change the audit") {
  OnSqlite store;
  InstanceWrite write = writeOf(1);
  write.audit.emplace_back();
  store.save({.instances = {write}});
  store.close();
  CHECK_THROWS_WITH(executeOn(store.folder() / "skald.db", "DELETE FROM audit"), "the audit is append-only");
  CHECK_THROWS_WITH(executeOn(store.folder() / "skald.db", "UPDATE audit SET records = ''"),
                    "the audit is append-only");
  for (const char* sql : {"INSERT OR REPLACE INTO audit VALUES (1, 1, '')",
                          "INSERT INTO audit(id) VALUES (1) ON CONFLICT DO UPDATE SET records = ''"}) {
    CHECK_THROWS_WITH(executeOn(store.folder() / "skald.db", sql), "the audit is append-only");
  }
}

TEST_CASE("a write that the disk refuses is a problem that passes") {
  OnSqlite store;
  store.save({.instances = {writeOf(1)}});
  Unit large{.instances = {writeOf(1, 2)}};
  large.instances[0].row.body.resize(4'000'000);
  std::optional<Result<std::vector<CommitStatus>>> refused;
  std::uint64_t stamp = 0;
  {
    const FileSizeLimit limit{1'000'000};
    refused = store.tryCommit({large});
    stamp = store.find(1)->row.stamp;
  }
  {
    const FileSizeLimit limit{1};
    CHECK(store.keys({}) == Names{"k1"});
    CHECK(store.totals().instances.at(0).count == 1);
  }
  CHECK(refused->problem().code == "store_unavailable");
  CHECK(stamp == 1);
  store.save(large);
  store.reopen();
  CHECK(store.find(1)->row.body.size() == 4'000'000);
}

TEST_CASE("a page ends early rather than read without bound, and the list goes on") {
  OnSqlite store;
  Unit unit;
  for (std::uint64_t serial = 1; serial <= 200; ++serial) unit.instances.push_back(writeOf(serial * 1000));
  for (InstanceWrite& write : unit.instances) write.row.enteredAt = second(9);
  unit.instances.back().row.enteredAt = second(1);
  unit.instances.front().audit.assign(5, {.reason = std::string(3'000'000, 'r')});
  store.save(std::move(unit));

  const InstanceFilter old{.restingSince = second(5)};
  CHECK(store.await<Page<InstanceRow>>(&Store::instances, old, PageRequest{})->items.empty());
  CHECK(store.keys(old) == Names{"k200000"});
  const Address first{"Order", "k1000"};
  CHECK(store.await<Page<AuditRecord>>(&Store::history, first, PageRequest{})->items.size() == 2);
  CHECK(store.all<AuditRecord>(&Store::history, first, 100).size() == 5);
}

TEST_CASE("one page finds the flagged and the live instances, however many finished ones lie between") {
  OnSqlite store;
  Unit unit;
  for (std::uint64_t serial = 1; serial <= 2500; ++serial) {
    unit.instances.emplace_back(writeOf(serial * 100)).row.status =
        serial % 1200 == 0 ? Status::Running : Status::Succeeded;
  }
  unit.instances[2399].row.flags = flag::manual;
  store.save(std::move(unit));
  const auto firstPage = [&](const InstanceFilter& filter) {
    const auto page = store.await<Page<InstanceRow>>(&Store::instances, filter, PageRequest{}).value();
    CHECK(page.next.empty());
    return page.items.size();
  };
  CHECK(firstPage({.status = Status::Failed}) == 0);
  CHECK(firstPage({.liveOnly = true}) == 2);
  CHECK(firstPage({.flags = flag::manual}) == 1);
}

}  // namespace skald::testing
