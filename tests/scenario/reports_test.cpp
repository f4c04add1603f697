#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "tests/scenario/support.hpp"
#include "tools/scenario/scenario.hpp"
#include "tools/scenario/test_run.hpp"

namespace skald::testing {
namespace {

const std::filesystem::path reportsFolder = sourceFolder / "tests/scenario/reports";

scenario::Report reportOn(const std::string& file, const scenario::Options& options = {}) {
  return scenario::runTests(compiled(textOfFile(reportsFolder / file), file), options).value();
}

/// With SKALD_REFRESH set, it rewrites the file instead.
void checkAgainstFile(const std::string& file, const std::string& actual) {
  if (std::getenv("SKALD_REFRESH") != nullptr) std::ofstream{reportsFolder / file} << actual;
  CHECK(actual == textOfFile(reportsFolder / file));
}

}  // namespace

TEST_CASE("a failure says what was expected, what was found, where, and what led there") {
  const scenario::Report report = reportOn("failures.saga");
  CHECK_FALSE(report.passed());
  CHECK(report.failures() == report.tests.size() - 1);
  checkAgainstFile("failures.txt", scenario::renderText(report));
}

TEST_CASE("coverage names what no test reached") {
  const scenario::Report report = reportOn("coverage.saga", {.coverage = true});
  CHECK(report.passed());
  checkAgainstFile("coverage.txt", scenario::renderText(report));

  const auto saga = nlohmann::json::parse(scenario::renderJson(report)).at("coverage").at(0);
  CHECK(saga.at("totals").at("compensations") == nlohmann::json{{"reached", 1}, {"total", 2}});
  CHECK(saga.at("illegalTransitions").size() == report.coverage->front().illegalCells.size());
}

TEST_CASE("an illegal transition that is taken fails the run in every format") {
  const compiler::Compilation compilation = compiled(textOfFile(reportsFolder / "coverage.saga"));
  scenario::HostedSagas hosted{compilation, false};
  const compiler::model::File& file = compilation.model.files.back();
  scenario::HostedSaga saga = *hosted.of(file).value().at(0);
  // The program drops a message that the source, and so the table, has no place for.
  Program careless = *saga.program;
  const MessageId cancelled =
      careless.messages.idOf(*std::ranges::find(careless.messages, "Cancelled", &MessageType::name));
  careless.states[rootState].items.push_back({ItemKind::Ignore, {cancelled}});
  saga.program = std::make_shared<const Program>(std::move(careless));

  const compiler::model::Test& test = compilation.model.tests.front();
  const scenario::Suite suite{compilation, {&saga}, {&test}};
  scenario::Coverage coverage{compilation};
  coverage.include(suite, {&saga}, file.source);
  const auto simulation = Simulation::make(suite.programs(), {}).value();
  REQUIRE_FALSE(scenario::TestRun{suite, *simulation, &coverage}.run(test));

  const scenario::Report report{.coverage = coverage.report()};
  CHECK(scenario::renderText(report).find("FAIL Cancelled in Packing: its outcome was `ignored`") != std::string::npos);
  CHECK_FALSE(report.passed());
  CHECK(scenario::renderText(report).ends_with("An illegal transition was not rejected\n"));
  CHECK(nlohmann::json::parse(scenario::renderJson(report)).at("ok") == false);
  CHECK(scenario::renderJUnit(report).find("<failure") != std::string::npos);
}

TEST_CASE("JSON keeps users' text as it is") {
  const scenario::Report report = reportOn("failures.saga");
  const auto json = nlohmann::json::parse(scenario::renderJson(report));
  CHECK(json.at("passed") == 1);
  CHECK(json.at("failed") == report.failures());
  CHECK(json.at("tests").back().at("name") == "text <stays> & \"text\" \x1b[31m ]]>");
  CHECK(json.at("tests").at(1).at("failure").at("line") == 53);
}

TEST_CASE("JUnit XML is well formed whatever the tests hold") {
  const scenario::Report report = reportOn("failures.saga");
  const std::string xml = scenario::renderJUnit(report);
  CHECK(xml.find('\x1b') == std::string::npos);
  CHECK(xml.find("&#27;") == std::string::npos);
  pugi::xml_document document;
  REQUIRE(document.load_string(xml.c_str()));
  CHECK(document.child("testsuites").attribute("failures").as_ullong() == report.failures());
  CHECK(document.select_nodes("/testsuites/testsuite[@name='failures.saga']/testcase").size() == report.tests.size());
  CHECK(document.select_nodes("//testcase/failure").size() == report.failures());
}

TEST_CASE("a filter picks tests by part of their name, in any letter case") {
  const scenario::Report report = reportOn("failures.saga", {.filter = "A MESSAGE that"});
  CHECK(report.tests.size() == 2);
  CHECK(report.filteredOut == 14);
}

TEST_CASE("a long timeline keeps its start and its end") {
  const compiler::Compilation compilation = compiled(R"(
    event Begin { id: string }
    saga Clock {
      key id: string
      start on Begin { goto Ticking }
      state Ticking { every 1s {}  after 5m { goto Stopped } }
      success Stopped
    }
    test "long" { given Begin { id: "c" }  advance 1h  expect Clock("c") running })");
  const std::vector<std::string> timeline =
      scenario::runTests(compilation).value().tests.at(0).failure.value().timeline;
  CHECK(timeline.at(1) == R"(  given Begin { id: "c" })");
  CHECK(std::ranges::count(timeline, "  ... 184 more lines") == 1);
  CHECK(timeline.back().find("Ticking -> Stopped") != std::string::npos);
}

}  // namespace skald::testing
