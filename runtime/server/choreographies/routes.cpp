#include "runtime/server/choreographies/routes.hpp"

#include <fmt/format.h>

#include <boost/algorithm/hex.hpp>

#include "runtime/core/json.hpp"
#include "runtime/core/limits.hpp"
#include "runtime/core/program_file.hpp"
#include "runtime/core/trace.hpp"
#include "runtime/server/api/answers.hpp"
#include "runtime/server/choreographies/observation_json.hpp"
#include "runtime/server/choreographies/observatory.hpp"
#include "runtime/server/choreographies/run_json.hpp"

namespace skald::server {
namespace {

using choreography::By;
using choreography::Ledger;

constexpr std::size_t mostObservedBytes = 8 * limits::mebibyte;

Observatory& observatoryOf(const Routed& routed) {
  if (routed.observatory != nullptr) return *routed.observatory;
  throw Refused{{"unknown_choreography", "an embedded host has no choreographies; use `skald run`"}};
}

/// Renders on the observatory's thread, so the engine's only sends the answer.
void answerFromLedger(const Routed& routed, void (Observatory::*lane)(Observatory::Job),
                      std::function<Response(Ledger&)> render) {
  Observatory& observatory = observatoryOf(routed);
  (observatory.*lane)([&observatory, &exchange = routed.exchange, render = std::move(render)](const auto& ledger) {
    Response response;
    try {
      response = render(ledger());
    } catch (const std::exception& failure) {
      response = failureResponse(failure);
    }
    observatory.post([&exchange, response = std::move(response)] { exchange.respond(response); });
  });
}

void answerWithNone(const Routed& routed) { routed.exchange.respond({.body = R"({"items":[],"next":null})"}); }

std::size_t choiceOf(const Routed& routed, std::string_view parameter, const auto& names) {
  const auto found = std::ranges::find(names, foldName(routed.target.parameter(parameter)), foldName);
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  throw Refused{{"invalid_query", fmt::format("`{}` must be one of: {}", parameter, fmt::join(names, ", "))}};
}

std::string cursorAt(const choreography::RunPosition& position) {
  std::string bytes;
  Saver{bytes}(position.startedAt, position.id, position.choreography);
  return boost::algorithm::hex_lower(bytes);
}

choreography::RunPosition positionAt(const std::string& cursor) {
  const Problem foreign{"invalid_cursor", "`after` must be the `next` of an earlier page of runs"};
  choreography::RunPosition position;
  try {
    Loader{boost::algorithm::unhex(cursor)}(position.startedAt, position.id, position.choreography);
  } catch (const std::exception&) {
    throw Refused{foreign};
  }
  if (!choreography::isUsableName(position.id) || !choreography::isUsableName(position.choreography))
    throw Refused{foreign};
  return position;
}

choreography::RunQuery runQueryOf(const Routed& routed) {
  const PageRequest page = routed.page({"choreography", "status", "finding", "q", "key", "message", "trace"});
  const Target& target = routed.target;
  choreography::RunQuery query{.filter = {target.parameter("choreography")}, .limit = page.limit};
  if (!page.after.empty()) query.after = positionAt(page.after);
  if (target.query.contains("status")) {
    query.filter.status =
        static_cast<choreography::RunStatus>(choiceOf(routed, "status", choreography::runStatusNames));
  }
  if (target.query.contains("finding")) {
    query.filter.findings =
        bitOf(static_cast<choreography::FindingKind>(choiceOf(routed, "finding", choreography::findingNames)));
  }
  const auto search = [&](std::string_view parameter, const std::vector<By>& fields) {
    if (!target.query.contains(parameter)) return;
    if (!query.searchIn.empty()) throw Refused{{"invalid_query", "give only one of `q`, `key`, `message` and `trace`"}};
    const auto parent = TraceParent::parse(target.parameter(parameter));
    query.text = parent && fields.back() == By::Trace ? parent->trace.text() : target.parameter(parameter);
    query.searchIn = fields;
  };
  search("q", {By::Key, By::Id, By::Trace});
  search("key", {By::Key});
  search("message", {By::Id});
  search("trace", {By::Trace});
  return query;
}

choreography::Declarations choreographiesIn(std::string_view bytecode) {
  std::string attachment;
  decodePrograms(bytecode, &attachment).value();
  if (attachment.empty()) throw Refused{{"invalid_bytecode", "the bytecode holds no choreography"}};
  return choreography::decodeDeclarations(attachment).value();
}

Response receiptFor(const ObservationsBody& read) {
  return jsonResponse([&](JsonWriter& json) {
    json.object([&] {
      json.field("accepted", read.accepted);
      json.name("refused").list(read.refused, [](JsonWriter& out, const auto& refusal) {
        out.object([&] {
          out.field("index", refusal.first);
          out.field("code", refusal.second.code);
          out.field("message", refusal.second.message);
        });
      });
    });
  });
}

}  // namespace

void listChoreographies(const Routed& routed) {
  routed.allowParameters({"limit"});
  if (routed.observatory == nullptr) return answerWithNone(routed);
  answerFromLedger(routed, &Observatory::read, [](Ledger& ledger) {
    const choreography::Catalogue catalogue = ledger.catalogue();
    return pageResponse(Page<choreography::Declaration>{*catalogue.declarations},
                        [&](JsonWriter& json, const auto& one) { writeChoreography(json, one, catalogue.tallies); });
  });
}

void getChoreography(const Routed& routed) {
  answerFromLedger(routed, &Observatory::read, [name = routed.arguments.at(0)](Ledger& ledger) {
    const choreography::Catalogue catalogue = ledger.catalogue();
    const auto& declaration = (*catalogue.declarations)[findDeclaration(*catalogue.declarations, name).value()];
    return jsonResponse([&](JsonWriter& json) { writeChoreography(json, declaration, catalogue.tallies); });
  });
}

void postChoreographies(const Routed& routed) {
  const auto render = [&observatory = observatoryOf(routed), actor = routed.caller.actor,
                       offered = choreographiesIn(routed.request.body)](Ledger& ledger) {
    constexpr std::array<std::string_view, 3> changes{"added", "replaced", "unchanged"};
    std::size_t index = 0;
    const Page<choreography::Deployed> page{observatory.deploy(ledger, offered, actor)};
    return pageResponse(page, [&](JsonWriter& json, choreography::Deployed change) {
      json.object([&] {
        json.field("choreography", offered[index++].name);
        json.field("change", changes.at(static_cast<std::size_t>(change)));
      });
    });
  };
  answerFromLedger(routed, &Observatory::write, render);
}

void deleteChoreography(const Routed& routed) {
  const auto render = [&observatory = observatoryOf(routed), &log = routed.host.monitor().log(),
                       name = routed.arguments.at(0), actor = routed.caller.actor](Ledger& ledger) {
    ledger.remove(name);
    observatory.post([&log, name, actor] {
      log.write(LogLevel::Info, "choreography removed", {{"choreography", name}, {"actor", actor}});
    });
    return noContent({});
  };
  answerFromLedger(routed, &Observatory::write, render);
}

void listChoreographyRuns(const Routed& routed) {
  const choreography::RunQuery query = runQueryOf(routed);
  if (routed.observatory == nullptr) return answerWithNone(routed);
  answerFromLedger(routed, &Observatory::read, [query](Ledger& ledger) {
    const choreography::RunPage page = ledger.runs(query);
    const std::string next = page.hasMore ? cursorAt(positionOf(page.runs.back())) : "";
    return pageResponse(Page<choreography::RunSummary>{page.runs, next}, writeRunSummary);
  });
}

void getChoreographyRun(const Routed& routed) {
  answerFromLedger(routed, &Observatory::read, [arguments = routed.arguments](Ledger& ledger) {
    const choreography::RunInContext found = ledger.run(arguments.at(0), arguments.at(1), systemTime());
    return jsonResponse([&](JsonWriter& json) { writeRun(json, found); });
  });
}

void postObservations(const Routed& routed) {
  Observatory& observatory = observatoryOf(routed);
  const std::size_t bytes = routed.request.body.size();
  if (bytes > mostObservedBytes) throw Refused{{"body_too_large", "observations may come 8 MiB at a time"}};
  auto read = std::make_shared<ObservationsBody>();
  auto source = [read, body = routed.request.body](const choreography::Declarations& /*hosted*/) mutable {
    *read = readObservations(body);
    return std::move(read->trails);
  };
  auto done = [read, &observatory, &exchange = routed.exchange](const Result<>& stored) {
    Response response = stored ? receiptFor(*read) : problemResponse(stored.problem());
    observatory.post([&exchange, response = std::move(response)] { exchange.respond(response); });
  };
  if (observatory.record(bytes, std::move(source), std::move(done))) return;
  throw Refused{{"overloaded", "too many observations wait to be stored; none of these was, so send them again"}};
}

}  // namespace skald::server
