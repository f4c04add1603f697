#include "runtime/engine/cluster/coordinator.hpp"
#include "tests/store/postgres_driver.hpp"

namespace skald::testing {
namespace {

using std::chrono::hours;

struct TwoNodes {
  OnPostgres one;
  OnPostgres two{OnPostgres::Joining{}};
};

NodeNews confer(StoreDriver& node, NodeReport report = {}) {
  return awaitAnswer<NodeNews>(
             *node.store().coordinator(), [&] { node.advance(); }, &Coordinator::confer, std::move(report))
      .value();
}

void declareAllSilent() { postgres::Connection{testDatabase()}.execute("UPDATE skald.nodes SET seen_at = 'epoch'"); }

std::string callId(Number number) { return Instance{.serial = 1}.idOf(number).text(); }

OutboxRow commandRow(Number number, bool claimed, Number undoes = 0) {
  const Message command{.id = callId(number), .attempt = 1, .undoes = undoes == 0 ? "" : callId(undoes)};
  return {{"q", second(number), 1, number}, std::make_shared<Message>(command), claimed};
}

}  // namespace

TEST_CASE_FIXTURE(TwoNodes, "a silent node loses its claims but not its workers' leases, and can claim nothing more") {
  one.save({.outbox = {commandRow(1, true), commandRow(2, true), commandRow(4, true)}});
  confer(one, {.leases = {{.delivery = {1, 4, 1}, .atLeast = hours{1}, .endsWithNode = true}}});
  CHECK(confer(one, {.leases = {{{1, 1, 1}, hours{1}}}}).remaining.at(0) > std::chrono::minutes{59});
  CHECK(two.claim("q", 9).empty());
  declareAllSilent();
  CHECK(confer(two).others == 0);
  one.save({.outbox = {commandRow(3, true)}});
  CHECK(one.claim("q", 9).empty());
  CHECK(two.claim("q", 9) == Names{callId(2), callId(3), callId(4)});
  CHECK(confer(one).lapsed);
  one.open();
  CHECK(confer(one).others == 1);
}

TEST_CASE_FIXTURE(TwoNodes, "an undo waits until the claimant of its call has let go") {
  one.save({.outbox = {commandRow(1, true), commandRow(2, true)}});
  two.save(
      {.outbox = {
           {commandRow(1, false).key}, {commandRow(2, false).key}, commandRow(3, false, 1), commandRow(4, false, 2)}});
  CHECK(two.claim("q", 9).empty());
  CHECK(two.totals().queues.at(0).length == 2);
  CHECK(confer(one).withdrawn.size() == 2);
  confer(one, {.leases = {{{1, 1, 1}, hours{1}}}, .released = {{1, 2, 1}}});
  CHECK(two.claim("q", 9) == Names{callId(4)});
  confer(two, {.answered = {{1, 1}}});
  CHECK(two.claim("q", 9) == Names{callId(3)});
}

TEST_CASE_FIXTURE(TwoNodes, "a lease that is over goes to one node, and one that is returned to none") {
  one.save({.outbox = {commandRow(1, true), commandRow(2, true)}});
  const NodeNews news = confer(one, {.leases = {{{1, 1, 1}, Duration{}}, {{1, 2, 1}, hours{1}}}});
  REQUIRE(news.expired.size() == 1);
  CHECK(news.expired[0]->id == callId(1));
  CHECK(confer(two).expired.empty());
  CHECK(confer(one, {.returned = {{1, 2, 1}}, .released = {{1, 2, 1}}}).expired.empty());
  CHECK(two.claim("q", 9) == Names{callId(2)});
}

TEST_CASE_FIXTURE(TwoNodes, "a due instance goes to one node") {
  Unit unit{.instances = {writeOf(1), writeOf(2)}};
  for (InstanceWrite& write : unit.instances) write.row.wakeAt = second(1);
  one.save(unit);
  CHECK(one.due(second(5), 1).serials == std::vector<std::uint64_t>{1});
  postgres::Connection{testDatabase()}.execute("UPDATE skald.alarms SET until = 'infinity'");
  CHECK(two.due(second(5), 9).serials == std::vector<std::uint64_t>{2});
  declareAllSilent();
  confer(two);
  CHECK(two.due(second(5), 9).serials == std::vector<std::uint64_t>{1, 2});
}

TEST_CASE_FIXTURE(TwoNodes, "the head of an instance's line alone may write it, until it leaves or falls silent") {
  const auto keepAllAlive = [] {
    postgres::Connection{testDatabase()}.execute("UPDATE skald.nodes SET seen_at = 'infinity'");
  };
  const NodeReport wish{.tickets = {{writeOf(1).row.address, 7}}};
  CHECK(confer(one, wish).granted == wish.tickets);
  keepAllAlive();
  CHECK(confer(two, wish).granted.empty());
  CHECK(two.commit({.instances = {writeOf(1)}}) == CommitStatus::Conflict);
  one.save({.instances = {writeOf(1)}});
  confer(one);
  CHECK(confer(two, wish).granted == wish.tickets);
  declareAllSilent();
  one.save({.instances = {writeOf(1, 2)}});
}

TEST_CASE_FIXTURE(TwoNodes, "a batch is refused if what it read, or the definitions, have changed") {
  const std::uint64_t generation = one.open().generation;
  two.save({.instances = {writeOf(1)}, .settings = {{"Order", "changed"}}, .generation = generation});
  CHECK(one.commit({.instances = {writeOf(2)}, .generation = generation}) == CommitStatus::Outdated);
  CHECK(one.commit({.unchanged = {{writeOf(1).row.address, 0}}, .generation = generation + 1}) ==
        CommitStatus::Conflict);
  one.save({.unchanged = {{writeOf(1).row.address, 1}}, .instances = {writeOf(2)}, .generation = generation + 1});
}

}  // namespace skald::testing
