#include <nlohmann/json.hpp>

#include "tools/scenario/report.hpp"

namespace skald::scenario {
namespace {

using Json = nlohmann::ordered_json;

Json located(Json object, const Location& location) {
  object["file"] = location.file;
  object["line"] = location.line;
  object["column"] = location.column;
  return object;
}

Json toJson(const TestResult& test) {
  Json object = located({{"name", test.name}, {"passed", !test.failure}}, test.location);
  if (const std::optional<TestFailure>& failure = test.failure) {
    object["failure"] = located({{"message", failure->message},
                                 {"source", failure->sourceLine},
                                 {"details", failure->details},
                                 {"timeline", failure->timeline}},
                                failure->location);
  }
  return object;
}

Json toJson(const IllegalCell& cell) {
  constexpr std::array verdicts{"rejected", "unreached", "uncorrelated", "violated"};
  Json object{
      {"state", cell.state}, {"message", cell.message}, {"verdict", verdicts[static_cast<std::size_t>(cell.verdict)]}};
  if (!cell.violation.empty()) object["violation"] = cell.violation;
  return located(std::move(object), cell.location);
}

Json toJson(const SagaCoverage& saga) {
  Json object = located({{"saga", saga.saga}, {"version", saga.version}}, saga.location);
  for (const Feature feature : allFeatures) {
    const Score score = saga.score(feature);
    object["totals"][std::string{nameOf(feature)} + "s"] = {{"reached", score.reached}, {"total", score.total}};
  }
  Json& targets = object["targets"] = Json::array();
  for (const Target& target : saga.targets) {
    targets.push_back(located(
        {{"kind", nameOf(target.feature)}, {"state", target.state}, {"text", target.text}, {"reached", target.reached}},
        target.location));
  }
  Json& cells = object["illegalTransitions"] = Json::array();
  for (const IllegalCell& cell : saga.illegalCells) cells.push_back(toJson(cell));
  return object;
}

}  // namespace

std::string renderJson(const Report& report) {
  Json object{{"ok", report.passed()},
              {"passed", report.tests.size() - report.failures()},
              {"failed", report.failures()},
              {"filteredOut", report.filteredOut},
              {"tests", Json::array()}};
  for (const TestResult& test : report.tests) object["tests"].push_back(toJson(test));
  if (report.coverage) {
    Json& sagas = object["coverage"] = Json::array();
    for (const SagaCoverage& saga : *report.coverage) sagas.push_back(toJson(saga));
  }
  return object.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace skald::scenario
