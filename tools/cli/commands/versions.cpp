#include <fmt/format.h>

#include <thread>

#include "runtime/core/program_file.hpp"
#include "tools/cli/commands/version_commands.hpp"
#include "tools/cli/support/api.hpp"
#include "tools/cli/support/programs.hpp"
#include "tools/cli/support/progress_bar.hpp"

namespace skald::cli {
namespace {

constexpr std::chrono::milliseconds betweenLooks{50};

std::string sagaPath(const std::string& saga) { return "/v1/sagas/" + client::escape(saga); }

std::vector<Cell> versionRow(const Json& item) {
  const Cell standing = item["current"].text == "true"   ? Cell{"current", Tone::Good}
                        : item["retired"].text == "true" ? Cell{"retired", Tone::Faint}
                                                         : Cell{"in use"};
  return {{item["saga"].text, Tone::Strong},
          {item["version"].text},
          standing,
          {item["unfinished"].text},
          {item["finished"].text}};
}

Exit changeStanding(const VersionOptions& options, std::string_view action,
                    fmt::format_string<std::string, std::string> done) {
  const std::string target = fmt::format("{}/versions/{}/{}", sagaPath(options.saga), options.version, action);
  const Json answer = Api{options}.ask({.method = "POST", .target = target}).body;
  printDocument(options.json
                    ? answer.dump()
                    : fmt::format(done, std::string{answer["saga"].text}, std::string{answer["version"].text}));
  return Exit::Success;
}

std::string migrationBody(const MigrateOptions& options) {
  std::string body = fmt::format(R"({{"to":{},"dryRun":{})", options.to, options.dryRun);
  const auto add = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) body += fmt::format(R"(,"{}":{})", name, jsonString(value));
  };
  add("from", options.version);
  add("state", options.state);
  add("status", options.status);
  add("only", options.only);
  add("olderThan", options.olderThan);
  add("key", options.key);
  if (const std::size_t equals = options.where.find('='); equals != std::string::npos) {
    body += fmt::format(R"(,"where":{{{}:{}}})", jsonString(options.where.substr(0, equals)),
                        jsonString(options.where.substr(equals + 1)));
  }
  return body + '}';
}

std::size_t countIn(const Json& report, std::string_view name) { return std::stoull(report[name].text); }

Json followMigration(Api& api, Json report) {
  ProgressBar bar{countIn(report, "total")};
  while (report["finished"].text != "true") {
    const std::size_t done = countIn(report, "migrated") + countIn(report, "waiting") + countIn(report, "skipped") +
                             countIn(report, "failed");
    bar.draw(done, fmt::format("{} of {}", done, countIn(report, "total")));
    std::this_thread::sleep_for(betweenLooks);
    try {
      report = api.get("/v1/migrations/" + client::escape(report["id"].text));
    } catch (const Refused& refusal) {
      if (report["dryRun"].text == "true") throw;
      throw Refused{{refusal.problem.code,
                     "lost touch with the server. It goes on with the migration, also after a restart; repeat this "
                     "command to follow it"}};
    }
  }
  return report;
}

void printMigration(const Json& report) {
  const bool dryRun = report["dryRun"].text == "true";
  printDocument(fmt::format("{} {} of {} to version {}.", dryRun ? "Would migrate" : "Migrated",
                            counted(countIn(report, "migrated"), "instance"), report["saga"].text, report["to"].text));
  if (const std::size_t waiting = countIn(report, "waiting"); waiting > 0) {
    printDocument(fmt::format("{} more {} follow when their compensation ends.", waiting, dryRun ? "would" : "will"));
  }
  if (const std::size_t skipped = countIn(report, "skipped"); skipped > 0) {
    printDocument(fmt::format("{} no longer matched, or had already migrated.", skipped));
  }
  const std::size_t failed = countIn(report, "failed");
  Columns stayed;
  for (const Json& one : report["failures"].children)
    stayed.add({{one["key"].text, Tone::Strong}, {one["error"]["message"].text}});
  const std::size_t listed = report["failures"].children.size();
  stayed.printUnder(fmt::format("{} cannot move{}", counted(failed, "instance"),
                                listed < failed ? fmt::format("; the first {}", listed) : ""));
}

}  // namespace

Exit deploy(const DeployOptions& options) {
  const Deployable loaded = loadDeployable(options.paths);
  Api api{options};
  const auto post = [&](const char* target, std::string body) {
    return api
        .ask({.method = "POST",
              .target = target,
              .body = std::move(body),
              .headers = {{"Content-Type", "application/octet-stream"}}})
        .body;
  };
  Json answer = loaded.programs.empty() ? Json::parse(R"({"items":[],"next":null})").value()
                                        : post("/v1/definitions", encodePrograms(loaded.programs));
  if (!loaded.choreographies.empty()) {
    const Json hosted = post("/v1/choreographies", encodeBytecode({{}, loaded.choreographies}));
    answer.children.emplace_back(hosted["items"]).name = "choreographies";
  }
  if (options.json) {
    printDocument(answer.dump());
    return Exit::Success;
  }
  for (const Json& item : answer["items"].children) {
    printDocument(fmt::format("{} version {} {}{}.", item["saga"].text, item["version"].text,
                              item["added"].text == "true" ? "is deployed" : "was already deployed",
                              item["current"].text == "true" ? ", and new instances take it" : ""));
  }
  for (const Json& item : answer["choreographies"].children) {
    const std::string& change = item["change"].text;
    printDocument(fmt::format("Choreography {} {}.", item["choreography"].text,
                              change == "added"      ? "is deployed"
                              : change == "replaced" ? "is replaced, and its runs are judged again"
                                                     : "was already deployed"));
  }
  return Exit::Success;
}

Exit listVersions(const VersionOptions& options) {
  std::string target = "/v1/versions";
  addParameter(target, "saga", options.saga);
  Api{options}.printList(target, {.all = true},
                         {{"SAGA", "VERSION", "STANDING", "UNFINISHED", "FINISHED"}, versionRow, "No sagas."});
  return Exit::Success;
}

Exit activate(const VersionOptions& options) {
  return changeStanding(options, "activate", "New instances of {} take version {}.");
}
Exit retire(const VersionOptions& options) { return changeStanding(options, "retire", "{} version {} is retired."); }

Exit migrate(const MigrateOptions& options) {
  Api api{options};
  const client::Request request{
      .method = "POST", .target = sagaPath(options.saga) + "/migrations", .body = migrationBody(options)};
  const Json report = followMigration(api, api.ask(request).body);
  options.json ? printDocument(report.dump()) : printMigration(report);
  const Json& error = report["error"];
  if (!error.isNull()) printError("the migration stopped early: " + error["message"].text);
  return exitOf(error.isNull() && countIn(report, "failed") == 0);
}

}  // namespace skald::cli
