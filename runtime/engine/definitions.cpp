#include "runtime/engine/definitions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/core/migration/plan.hpp"
#include "runtime/core/program_file.hpp"

namespace skald {
namespace {

std::optional<Problem> unsafeBlockIn(const Catalog& catalog, const Definition& added) {
  for (const auto& plan : catalog.saga(added.saga)->plans) {
    const bool concerned = plan->from.version == added.version || plan->to.version == added.version;
    if (concerned && plan->block != nullptr && !plan->hazards.empty()) return plan->refusal();
  }
  return std::nullopt;
}

}  // namespace

Result<std::vector<ProgramPointer>> readDefinitions(const std::vector<Definition>& definitions) {
  std::vector<ProgramPointer> programs;
  for (const Definition& definition : definitions) {
    auto decoded = decodePrograms(definition.bytecode);
    if (!decoded) {
      return Problem{"invalid_program", fmt::format("the stored version {} of {} cannot be read: {}",
                                                    definition.version, definition.saga, decoded.problem().message)};
    }
    for (Program& program : *decoded) programs.push_back(std::make_shared<const Program>(std::move(program)));
  }
  return programs;
}

std::vector<ProgramPointer> programsOf(const Catalog& catalog) {
  std::vector<ProgramPointer> programs;
  for (const auto& [name, versions] : catalog.sagas()) {
    programs.insert(programs.end(), versions.programs.begin(), versions.programs.end());
  }
  return programs;
}

Result<Deployment> planDeployment(std::vector<ProgramPointer> stored, const std::vector<ProgramPointer>& offered,
                                  Catalog::Standings standings, Instant now) {
  Deployment deployment{.standings = std::move(standings)};
  for (const ProgramPointer& program : offered) {
    if (program->states.empty()) return Problem{"invalid_program", "a program with no saga cannot be hosted"};
    const auto same = std::ranges::find_if(stored, [&](const ProgramPointer& other) {
      return other->saga == program->saga && other->version == program->version;
    });
    if (same == stored.end()) {
      const bool isHighest = std::ranges::none_of(stored, [&](const ProgramPointer& other) {
        return other->saga == program->saga && other->version > program->version;
      });
      if (isHighest) deployment.standings[program->saga].chosen = 0;
      stored.push_back(program);
      deployment.added.push_back(
          {program->saga, program->version, program->fingerprint, encodePrograms({program.get(), 1}), now});
    } else if (sameCode(**same, *program)) {
      *same = program;  // for today's line numbers, and its native code
    } else if ((*same)->fingerprint != program->fingerprint) {
      return Problem{
          "version_changed",
          fmt::format("version {1} of {0} is already stored, and behaves differently. Its instances depend on it, "
                      "so it cannot change: write `saga {0} version {2}`, or try changes out with `skald run --dev`",
                      program->saga, program->version, program->version + 1)};
    }
  }
  auto catalog = Catalog::make(std::move(stored), deployment.standings);
  if (!catalog) return catalog.problem();
  deployment.catalog = std::move(*catalog);
  for (const Definition& added : deployment.added) {
    if (auto problem = unsafeBlockIn(*deployment.catalog, added)) return *problem;
  }
  return deployment;
}

}  // namespace skald
