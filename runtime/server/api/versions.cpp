#include "runtime/server/api/versions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/core/program_file.hpp"
#include "runtime/server/api/answers.hpp"
#include "runtime/server/api/bodies.hpp"
#include "runtime/server/api/instance_query.hpp"

namespace skald::server {
namespace {

void writeVersionFields(JsonWriter& json, const Versions& saga, const Program& program) {
  json.field("saga", program.saga);
  json.field("version", program.version);
  json.field("current", program.version == saga.current().version);
  json.field("retired", saga.retired.contains(program.version));
}

void writeMigration(JsonWriter& json, const MigrationPointer& report) {
  const auto writeCause = [](JsonWriter& out, const Problem& problem) {
    out.name("error").object([&] {
      out.field("code", problem.code);
      out.field("message", problem.message);
    });
  };
  json.object([&] {
    json.field("id", report->id);
    json.field("saga", report->order.filter.saga);
    json.field("to", report->order.to);
    json.field("dryRun", report->order.dryRun);
    json.field("finished", report->finished);
    json.field("total", report->total);
    json.field("migrated", report->migrated);
    json.field("waiting", report->waiting);
    json.field("skipped", report->skipped);
    json.field("failed", report->failed);
    json.name("failures").list(report->failures, [&](JsonWriter& out, const MigrationReport::Stayed& stayed) {
      out.object([&] {
        out.field("key", stayed.key);
        writeCause(out, stayed.problem);
      });
    });
    if (report->problem) writeCause(json, *report->problem);
  });
}

Response migrationResponse(const MigrationPointer& report, unsigned status) {
  return jsonResponse([&](JsonWriter& json) { writeMigration(json, report); }, status);
}

auto versionLogger(const Routed& routed, std::string_view message) {
  return [&log = routed.host.monitor().log(), message, actor = routed.caller.actor](const Program& program) {
    log.write(LogLevel::Info, message, {{"saga", program.saga}, {"version", program.version}, {"actor", actor}});
  };
}

void changeStanding(const Routed& routed, std::string_view logged,
                    void (Engine::*change)(const std::string&, std::uint32_t, Callback<>)) {
  Engine& engine = routed.host.engine();
  const std::string& name = routed.arguments.at(0);
  const std::uint32_t version = versionNumbered(routed.arguments.at(1));
  const auto render = [&engine, name, version, log = versionLogger(routed, logged)](std::monostate /*done*/) {
    const Versions& saga = *engine.catalog()->saga(name);
    log(*saga.find(version));
    return jsonResponse(
        [&](JsonWriter& json) { json.object([&] { writeVersionFields(json, saga, *saga.find(version)); }); });
  };
  (engine.*change)(name, version, answering<std::monostate>(routed.exchange, render));
}

}  // namespace

void postDefinitions(const Routed& routed) {
  if (!hasBytecodeSignature(routed.request.body)) {
    throw Refused{{"invalid_bytecode", "the body must be a file from `skald compile --target bytecode`"}};
  }
  Page<ProgramPointer> offered;
  offered.items = sharePrograms(decodePrograms(routed.request.body).value());
  Engine& engine = routed.host.engine();
  const auto render = [&engine, offered, before = engine.catalog(),
                       log = versionLogger(routed, "version deployed")](std::monostate /*done*/) {
    for (const ProgramPointer& program : offered.items) log(*program);
    return pageResponse(offered, [&](JsonWriter& json, const ProgramPointer& program) {
      const auto earlier = before->sagas().find(program->saga);
      json.object([&] {
        writeVersionFields(json, *engine.catalog()->saga(program->saga), *program);
        json.field("added", earlier == before->sagas().end() || earlier->second.find(program->version) == nullptr);
      });
    });
  };
  engine.deploy(offered.items, answering<std::monostate>(routed.exchange, render));
}

void listVersions(const Routed& routed) {
  routed.allowParameters({"saga", "limit"});
  const std::shared_ptr<const Catalog> catalog = routed.host.engine().catalog();
  const std::string asked = routed.target.parameter("saga");
  const std::string only = asked.empty() ? asked : catalog->needSaga(asked).value()->current().saga;
  const auto render = [catalog, only](Census census) {
    Page<ProgramPointer> page;
    for (const auto& [name, saga] : catalog->sagas()) {
      if (only.empty() || name == only) page.items.insert(page.items.end(), saga.programs.begin(), saga.programs.end());
    }
    return pageResponse(page, [&](JsonWriter& json, const ProgramPointer& program) {
      const Headcount& count = census[{program->saga, program->version}];
      json.object([&] {
        writeVersionFields(json, *catalog->saga(program->saga), *program);
        json.field("unfinished", count.live);
        json.field("finished", count.finished);
      });
    });
  };
  routed.host.store().census({.saga = only}, answering<Census>(routed.exchange, render));
}

void activateVersion(const Routed& routed) { changeStanding(routed, "version activated", &Engine::chooseVersion); }
void retireVersion(const Routed& routed) { changeStanding(routed, "version retired", &Engine::retire); }

void postMigration(const Routed& routed) {
  routed.allowParameters({});
  Engine& engine = routed.host.engine();
  const Versions& saga = *engine.catalog()->needSaga(routed.arguments.at(0)).value();
  MigrationBody body = readMigration(routed.request.body);
  body.order.filter.saga = saga.current().saga;
  for (const auto& [name, value] : body.conditions) narrow(body.order.filter, &saga, name, value);
  body.order.actor = routed.caller.actor;
  const auto render = [](const MigrationPointer& report) {
    Response response = migrationResponse(report, 202);
    response.headers = fmt::format("Location: /v1/migrations/{}\r\n", report->id);
    return response;
  };
  engine.migrate(std::move(body.order), answering<MigrationPointer>(routed.exchange, render), {});
}

void listMigrations(const Routed& routed) {
  routed.exchange.respond(pageResponse(Page<MigrationPointer>{routed.host.engine().migrations()}, writeMigration));
}

void getMigration(const Routed& routed) {
  const std::vector<MigrationPointer> reports = routed.host.engine().migrations();
  const auto found = std::ranges::find(reports, routed.arguments.at(0), &MigrationReport::id);
  if (found == reports.end()) {
    throw Refused{{"not_found", "no recent migration has this id; one that goes on after a restart has a new id"}};
  }
  routed.exchange.respond(migrationResponse(*found, 200));
}

}  // namespace skald::server
