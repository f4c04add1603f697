#include "runtime/core/versions.hpp"

#include "runtime/core/migration/plan.hpp"
#include "runtime/core/require.hpp"

namespace skald {

void Versions::planMigrations() {
  plans.clear();
  for (std::size_t later = 1; later < programs.size(); ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      if (earlier + 1 != later && blockFrom(*programs[earlier], *programs[later]) == nullptr) continue;
      plans.push_back(std::make_shared<const MigrationPlan>(*programs[earlier], *programs[later]));
    }
  }
}

std::vector<const MigrationPlan*> Versions::path(std::uint32_t from, std::uint32_t to) const {
  std::vector<const MigrationPlan*> hops;
  for (; from < to; from = hops.back()->to.version) {
    const MigrationPlan* longest = nullptr;
    for (const auto& plan : plans) {
      if (plan->from.version == from && plan->to.version <= to) longest = plan.get();
    }
    require(longest != nullptr, "each version has a plan to the next");
    hops.push_back(longest);
  }
  return hops;
}

}  // namespace skald
