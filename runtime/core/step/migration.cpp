#include "runtime/core/step/migration.hpp"

#include <fmt/core.h>

#include "runtime/core/step/ancestry.hpp"
#include "runtime/core/step/states.hpp"
#include "runtime/core/step/transaction.hpp"
#include "runtime/core/step/translation.hpp"

namespace skald::stepping {
namespace {

constexpr std::string_view migrationLabel = "migrate";

std::optional<Problem> obstacleTo(const Turn& turn, std::uint32_t to) {
  const std::string& saga = turn.program->saga;
  if (turn.versions.find(to) == nullptr) return Problem{"not_found", fmt::format("{} has no version {}", saga, to)};
  if (turn.instance.erased) return Problem{"not_allowed", "its data is erased"};
  if (to < turn.instance.version) {
    return Problem{"not_allowed", fmt::format("it is on version {}, and cannot go back", turn.instance.version)};
  }
  if (turn.versions.retired.contains(to)) {
    return Problem{"not_allowed", fmt::format("version {} of {} is retired", to, saga)};
  }
  for (const MigrationPlan* plan : turn.versions.path(turn.instance.version, to)) {
    if (!plan->hazards.empty()) return plan->refusal();
  }
  return std::nullopt;
}

/// One step, however many versions it passes. If a state that it enters on the way compensates, the rest is owed.
std::optional<Problem> migrateNow(Turn& turn, const Migrate& order) {
  Instance& instance = turn.instance;
  const std::uint32_t from = instance.version;
  return transact<Reach::Everything>(turn, migrationLabel, [&] {
    instance.owedMigration.reset();
    for (const MigrationPlan* plan : turn.versions.path(from, order.to)) {
      if (instance.compensation) {
        instance.owedMigration = OwedMigration{order.to, order.actor};
        break;
      }
      const std::optional<Move> move = translate(turn, *plan);
      if (move || plan->to.version == order.to) follow(turn, move);
    }
    turn.reason = fmt::format("from version {} to {}", from, instance.version);
    return std::optional<Move>{};
  });
}

}  // namespace

void receive(Turn& turn, const Migrate& order) {
  Instance& instance = turn.instance;
  if (order.to == instance.version) {
    turn.decision.outcome = Outcome::Duplicate;
    return;
  }
  if (auto obstacle = obstacleTo(turn, order.to)) return turn.refuse(std::move(*obstacle));
  beginCause(turn, std::make_shared<const Message>(Message{.actor = order.actor}));
  if (!instance.compensation) {
    if (auto problem = migrateNow(turn, order)) turn.refuse({"cannot_migrate", std::move(problem->message)});
    return;
  }
  turn.decision.outcome = Outcome::Deferred;
  if (instance.owedMigration && instance.owedMigration->to == order.to) return;
  instance.owedMigration = OwedMigration{order.to, order.actor};
  turn.reason = fmt::format("to version {}, when the compensation ends", order.to);
  turn.audit(Outcome::Deferred, migrationLabel);
}

void migrateIfOwed(Turn& turn) {
  Instance& instance = turn.instance;
  if (!instance.owedMigration || instance.compensation) return;
  const Migrate order{instance.owedMigration->to, instance.owedMigration->actor};
  beginCause(turn, std::make_shared<const Message>(Message{.actor = order.actor}));
  std::optional<Problem> problem = obstacleTo(turn, order.to);
  if (!problem) problem = migrateNow(turn, order);
  if (!problem) return;
  instance.owedMigration.reset();
  turn.reason = clipped(fmt::format("it stays on version {}: {}", instance.version, problem->message));
  turn.audit(Outcome::Rejected, migrationLabel);
}

}  // namespace skald::stepping
