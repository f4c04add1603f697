#include <array>
#include <nlohmann/json.hpp>

#include "tools/verify/report/report.hpp"

namespace skald::verify {
namespace {

using Json = nlohmann::ordered_json;

Json toJson(const Violation& violation) {
  Json story = Json::array();
  for (const Scene& scene : violation.story)
    story.push_back({{"input", scene.input}, {"consequences", scene.consequences}});
  return {
      {"kind", violation.kind}, {"message", violation.message}, {"story", std::move(story)}, {"test", violation.test}};
}

Json toJson(const SagaReport& saga) {
  constexpr std::array verdicts{"clean", "violated", "exhausted", "never_started", "unconfirmed"};
  Json object{{"saga", saga.saga},
              {"version", saga.version},
              {"with", saga.companions},
              {"file", saga.location.file},
              {"verdict", verdicts.at(static_cast<std::size_t>(saga.verdict))},
              {"states", saga.states},
              {"steps", saga.steps},
              {"depth", saga.depth},
              {"boundsMet", saga.boundsMet},
              {"values", Json::object()},
              {"warnings", Json::array()}};
  if (!saga.migratedFrom.empty()) object["migratingFrom"] = saga.migratedFrom;
  if (saga.violation) object["violation"] = toJson(*saga.violation);
  if (!saga.doubt.empty()) object["doubt"] = saga.doubt;
  for (const ValuesUsed& used : saga.values) object["values"][used.field] = used.values;
  for (const Warning& warning : saga.warnings) {
    object["warnings"].push_back({{"kind", warning.kind},
                                  {"message", warning.message},
                                  {"file", warning.location.file},
                                  {"line", warning.location.line}});
  }
  return object;
}

}  // namespace

std::string renderJson(const Report& report) {
  const Bounds& bounds = report.bounds;
  Json document{{"clean", report.isClean()},
                {"bounds",
                 {{"mishaps", bounds.mishaps},
                  {"rounds", bounds.rounds},
                  {"items", bounds.items},
                  {"waiting", bounds.waiting},
                  {"instances", bounds.instances},
                  {"values", bounds.values},
                  {"depth", bounds.depth}}},
                {"sagas", Json::array()}};
  for (const SagaReport& saga : report.sagas) document["sagas"].push_back(toJson(saga));
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace skald::verify
