#include <fmt/core.h>

#include "tests/chaos/world.hpp"

namespace skald::chaos {
namespace {

using Violations = std::vector<std::string>;
using StoredRow = MemoryStore::Content::Row;

void checkAuditTrail(const StoredRow& stored, Violations& violations) {
  std::uint64_t revision = 0;
  std::string state;
  for (const AuditRecord& record : stored.audit) {
    if (record.outcome == Outcome::Applied) ++revision;
    if (record.revision != revision || record.from != state) break;
    state = record.to;
  }
  if (revision != stored.row.revision || state != stored.row.state) {
    violations.push_back(
        fmt::format("the audit trail of {} has a gap after revision {}", stored.row.address.key, revision));
  }
}

void checkMoney(const World& world, const InstanceRow& transfer, Violations& violations) {
  const Bank::Booked booked = world.bank().bookedFor(transfer.address.key);
  if (booked.debited != booked.credited || (booked.debited != 0) != (transfer.state == "Done")) {
    violations.push_back(fmt::format("{} ended in {} with {} debited and {} credited", transfer.address.key,
                                     transfer.state, booked.debited, booked.credited));
  }
}

void checkEachMessageAppliedOnce(const World& world, Violations& violations) {
  std::map<std::string, int> applied;
  for (const auto& [serial, stored] : world.stored().instances) {
    if (stored.row.address.saga != "Transfer") continue;
    for (const AuditRecord& record : stored.audit)
      applied[record.messageId] += record.outcome == Outcome::Applied ? 1 : 0;
  }
  for (const std::string& id : world.acknowledged()) {
    if (applied[id] != 1)
      violations.push_back(fmt::format("{} was acknowledged, and applied {} times", id, applied[id]));
  }
}

}  // namespace

Violations violationsIn(const World& world) {
  Violations violations;
  int transfers = 0;
  for (const auto& [serial, stored] : world.stored().instances) {
    const InstanceRow& row = stored.row;
    if (isLive(row.status)) {
      violations.push_back(
          fmt::format("{} {} is still {} in {}", row.address.saga, row.address.key, nameOf(row.status), row.state));
    }
    checkAuditTrail(stored, violations);
    if (row.address.saga != "Transfer" || row.status == Status::Absent) continue;
    ++transfers;
    checkMoney(world, row, violations);
  }
  if (transfers != world.plan().transfers) violations.push_back(fmt::format("only {} transfers started", transfers));
  if (world.bank().total() != Bank::accounts * Bank::opening) {
    violations.push_back(fmt::format("the bank holds {} in all", world.bank().total()));
  }
  if (!world.stored().outbox.empty()) violations.emplace_back("the outbox is not empty");
  for (const auto& [call, ids] : world.callIds()) {
    if (ids.size() > 1) violations.push_back(fmt::format("{} went out under {} ids", call, ids.size()));
  }
  checkEachMessageAppliedOnce(world, violations);
  return violations;
}

}  // namespace skald::chaos
