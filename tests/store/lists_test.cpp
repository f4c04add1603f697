#include <algorithm>

#include "tests/store/postgres_driver.hpp"
#include "tests/support/seeds.hpp"

namespace skald::testing {

TEST_CASE_TEMPLATE("lists over scattered serials have each match once, in either order", Driver, OnSqlite, OnPostgres) {
  forSeeds(3, [](std::mt19937_64& random) {
    Driver store;
    std::vector<InstanceWrite> writes;
    for (std::uint64_t serial = 1; writes.size() < 600; serial += 1 + random() % 1100) {
      writes.push_back(writeOf(serial));
    }
    store.save({.instances = writes});
    for (InstanceWrite& write : writes) {
      write = writeOf(write.row.serial, 2);
      write.row.state = "S" + std::to_string(random() % 3);
      write.row.status = random() % 9 == 0 ? Status::Failed : Status::Running;
      write.row.flags = random() % 5 == 0 ? flag::manual : 0;
    }
    store.save({.instances = writes});

    for (const InstanceFilter& filter : std::vector<InstanceFilter>{
             {}, {.states = {"S0", "S2"}}, {.states = {"Open"}}, {.status = Status::Failed}, {.flags = flag::manual}}) {
      Names expected;
      for (const InstanceWrite& write : writes) {
        if (filter.admits(write.row)) expected.push_back(write.row.address.key);
      }
      const std::size_t limit = 1 + random() % 400;
      CHECK(store.keys(filter, limit) == expected);
      std::ranges::reverse(expected);
      CHECK(store.keys(filter, limit, true) == expected);
    }
  });
}

TEST_CASE_TEMPLATE("a trace leads to the instance that began it and to those that joined it", Driver, InMemory,
                   OnSqlite, OnPostgres) {
  constexpr std::uint64_t seed = 77;
  const TraceId trace = traceOfRun(2, seed, 5);
  Unit unit{.instances = {writeOf(1), writeOf(2), writeOf(3)}};
  unit.instances[1].row.body.clear();
  Saver{unit.instances[1].row.body}(seed);
  unit.instances[2].indexed.push_back({traceKeyOf(trace), false});
  Driver store;
  store.save(std::move(unit));

  CHECK(store.keys({.trace = trace}, 1) == Names{"k2", "k3"});
  CHECK(store.keys({.trace = trace}, 1, true) == Names{"k3", "k2"});
  // Another store's instance has the same serial.
  CHECK(store.keys({.trace = traceOfRun(2, seed + 1, 5)}).empty());
}

}  // namespace skald::testing
