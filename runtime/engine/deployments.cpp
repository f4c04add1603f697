#include "runtime/engine/deployments.hpp"

#include <fmt/format.h>

#include "runtime/engine/definitions.hpp"
#include "runtime/engine/jobs/write_job.hpp"

namespace skald {

void members(auto& archive, Is<IndexKey> auto& key) { archive(key.saga, key.field, key.value); }
void members(auto& archive, Is<MigrationOrder> auto& order) {
  auto& filter = order.filter;
  archive(filter.saga, filter.states, filter.status, filter.indexed, filter.versions, filter.liveOnly, filter.flags,
          filter.restingSince);
  archive(order.key, order.to, order.actor);
}

Result<> Deployments::restore(const Opening& opening) {
  auto stored = readDefinitions(opening.definitions);
  if (!stored) return stored.problem();
  restored_ = std::move(*stored);
  settings_ = {};
  for (const auto& [saga, body] : opening.settings) {
    Catalog::Standing& standing = settings_.standings[saga];
    std::optional<MigrationOrder> order;
    try {
      Loader{body}(standing.chosen, standing.retired, order);
    } catch (const CorruptBytes& damage) {
      return Problem{"invalid_store", fmt::format("the stored settings of {} cannot be read: {}", saga, damage.what())};
    }
    if (order) settings_.orders.emplace(saga, std::move(*order));
  }
  if (!workspace_.catalog) workspace_.generation = opening.generation;
  return {};
}

Result<> Deployments::adopt(const Opening& opening) {
  if (auto restored = restore(opening); !restored || !workspace_.catalog) return restored;
  expectArrivals();
  // Those that are hosted already may have native code.
  std::vector<ProgramPointer> programs = programsOf(*workspace_.catalog);
  for (ProgramPointer& program : std::exchange(restored_, {})) {
    const bool isHosted = std::ranges::any_of(programs, [&](const ProgramPointer& hosted) {
      return hosted->saga == program->saga && hosted->version == program->version;
    });
    if (!isHosted) programs.push_back(std::move(program));
  }
  const auto catalog = Catalog::make(std::move(programs), settings_.standings);
  if (!catalog) return catalog.problem();
  workspace_.generation = opening.generation;
  adopt_(*catalog);
  return {};
}

std::string Deployments::encode(Settings settings, const std::string& saga) {
  const Catalog::Standing& standing = settings.standings[saga];
  const auto order = settings.orders.find(saga);
  std::string body;
  Saver{body}(standing.chosen, standing.retired,
              order != settings.orders.end() ? std::optional{order->second} : std::nullopt);
  return body;
}

void Deployments::change(std::vector<ProgramPointer> offered, Edit edit, Callback<> done, int attempt) {
  constexpr int mostAttempts = 20;
  struct Planned {
    Settings settings;
    std::shared_ptr<const Catalog> catalog;
    bool writes = false;
  };
  auto planned = std::make_shared<Planned>();
  auto write = [this, planned, offered, edit](Workspace& space) -> Result<> {
    Settings& settings = planned->settings = settings_;
    if (auto edited = edit(settings); !edited) return edited;
    planned->catalog = space.catalog;
    if (!space.catalog || !offered.empty() || settings.standings != settings_.standings) {
      auto deployment = planDeployment(space.catalog ? programsOf(*space.catalog) : restored_, offered,
                                       settings.standings, space.now);
      if (!deployment) return deployment.problem();
      planned->writes = !deployment->added.empty();
      for (Definition& added : deployment->added) space.batch.write(std::make_unique<Definition>(std::move(added)));
      planned->catalog = std::move(deployment->catalog);
      settings.standings = std::move(deployment->standings);
    }
    for (const auto& [saga, versions] : planned->catalog->sagas()) {
      std::string body = encode(settings, saga);
      if (body == encode(settings_, saga)) continue;
      space.batch.write(StoredSettings{saga, std::move(body)});
      planned->writes = true;
    }
    return {};
  };
  auto adopt = [this, planned, offered = std::move(offered), edit = std::move(edit), done = std::move(done),
                attempt](Result<> result) {
    const bool isShared = workspace_.generation != 0;
    // Another engine came first, so it is planned again on what that one stored.
    if (isShared && !result && result.problem().code == "conflict" && attempt < mostAttempts) {
      return change(offered, edit, done, attempt + 1);
    }
    if (isShared && result && planned->writes) ++workspace_.generation;
    if (result) settings_ = std::move(planned->settings);
    if (result && planned->catalog != workspace_.catalog) adopt_(planned->catalog);
    done(std::move(result));
  };
  pipeline_.add(std::make_unique<WriteJob>(std::move(write), std::move(adopt), true));
}

Result<const Program*> Deployments::find(const std::string& saga, std::uint32_t version) const {
  const auto versions = workspace_.catalog->needSaga(saga);
  if (!versions) return versions.problem();
  if (const Program* program = (*versions)->find(version)) return program;
  std::vector<std::uint32_t> stored;
  for (const ProgramPointer& program : (*versions)->programs) stored.push_back(program->version);
  return Problem{"not_found", fmt::format("{} has no version {}; it has: {}", (*versions)->current().saga, version,
                                          fmt::join(stored, ", "))};
}

void Deployments::deploy(std::vector<ProgramPointer> offered, Callback<> done) {
  change(std::move(offered), [](Settings& /*settings*/) { return Result<>{}; }, std::move(done));
}

void Deployments::choose(const std::string& saga, std::uint32_t version, Callback<> done) {
  const auto edit = [this, saga, version](Settings& settings) -> Result<> {
    const auto program = find(saga, version);
    if (!program) return program.problem();
    expectArrivals();
    Catalog::Standing& standing = settings.standings[(*program)->saga];
    standing.chosen = version;
    std::erase(standing.retired, version);
    return {};
  };
  change({}, edit, std::move(done));
}

Result<> Deployments::mayRetire(const Program& program, const Settings& settings) const {
  const auto refuse = [&](std::string_view why) {
    return Problem{"not_allowed",
                   fmt::format("version {} of {} cannot be retired: {}", program.version, program.saga, why)};
  };
  if (workspace_.catalog->saga(program.saga)->current().version == program.version)
    return refuse("new instances take it");
  const auto order = settings.orders.find(program.saga);
  if (order != settings.orders.end() && order->second.to == program.version)
    return refuse("instances are migrating to it");
  return {};
}

// The first barrier stores every instance that has begun on the version, so the count misses none.
void Deployments::retire(const std::string& saga, std::uint32_t version, Callback<> done) {
  const auto found = find(saga, version);
  if (!found) return workspace_.link.answerLater(std::move(done), found.problem());
  const Program& program = **found;
  const auto mark = [this, &program, arrivals = arrivals_](Settings& settings) -> Result<> {
    if (arrivals != arrivals_) return Problem{"conflict", "instances may have come to it meanwhile; try again"};
    std::vector<std::uint32_t>& retired = settings.standings[program.saga].retired;
    if (std::ranges::count(retired, program.version) == 0) retired.push_back(program.version);
    return mayRetire(program, settings);
  };
  const auto counted = [this, &program, mark, done](const Result<Census>& census) {
    if (!census) return done(storeUnavailable(census.problem()));
    if (census->empty()) return change({}, mark, done);
    done(Problem{
        "not_allowed",
        fmt::format("version {} of {} cannot be retired: {} of its instances have not finished. Migrate them, or wait",
                    program.version, program.saga, census->begin()->second.live)});
  };
  const auto count = [this, &program, counted, done](const Result<>& allowed) {
    if (!allowed) return done(allowed);
    workspace_.link.store.census({.saga = program.saga, .versions = {program.version}, .liveOnly = true},
                                 workspace_.link.expect<Census>(counted));
  };
  change({}, [this, &program](Settings& settings) { return mayRetire(program, settings); }, count);
}

void Deployments::storeOrder(const std::string& saga, std::optional<MigrationOrder> order, Callback<> done) {
  expectArrivals();
  const auto edit = [saga, order = std::move(order)](Settings& settings) {
    settings.orders.erase(saga);
    if (order) settings.orders.emplace(saga, *order);
    return Result<>{};
  };
  change({}, edit, std::move(done));
}

}  // namespace skald
