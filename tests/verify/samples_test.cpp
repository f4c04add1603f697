// Each paragraph in planted/NAME.txt is a patch that puts a bug into samples/NAME/NAME.saga.

#include <sstream>

#include "tests/verify/support.hpp"

namespace skald::verify::testing {
namespace {

constexpr std::array sampleNames{"order", "trip", "payroll", "fulfilment", "subscription"};

struct Bug {
  std::string name;
  std::string kind;
  std::string reason;
  std::string source;
};

std::string samplePath(const std::string& name) { return inSource("samples/" + name + "/" + name + ".saga"); }

std::string unescaped(std::string text) {
  for (std::size_t at = 0; (at = text.find("\\n", at)) != std::string::npos;) text.replace(at, 2, "\n");
  return text;
}

std::vector<Bug> bugsIn(const std::string& sample) {
  std::vector<Bug> bugs;
  std::istringstream lines{textOf(inSource("tests/verify/planted/" + sample + ".txt"))};
  std::string removed;
  for (std::string line; std::getline(lines, line);) {
    const std::string rest = line.substr(std::min(line.find(' '), line.size() - 1) + 1);
    if (line.starts_with("bug:")) {
      bugs.push_back({.name = rest, .source = textOf(samplePath(sample))});
    } else if (line.starts_with("finds:")) {
      bugs.back().kind = rest.substr(0, rest.find(':'));
      bugs.back().reason = rest.substr(rest.find(':') + 2);
    } else if (line.starts_with('-')) {
      removed = unescaped(rest);
    } else if (line.starts_with('+')) {
      const std::size_t at = bugs.back().source.find(removed);
      REQUIRE_MESSAGE(at != std::string::npos, removed);
      bugs.back().source.replace(at, removed.size(), unescaped(rest));
    }
  }
  return bugs;
}

void checkPlanted(const std::string& path, const Bug& bug) {
  const Report report = Draft{path, bug.source}.search();
  INFO(renderText(report));
  CHECK(report.sagas.front().verdict == Verdict::Violated);
  if (!report.sagas.front().violation) return;
  const Violation& found = *report.sagas.front().violation;
  CHECK(found.kind == bug.kind);
  CHECK(contains(found.message, bug.reason));
  CHECK(Draft{path, bug.source + found.test}.failureOf(found.testName) ==
        "expected no " + bug.kind + ", but " + found.message);
  CHECK(Draft{path, textOf(path) + found.test}.failureOf(found.testName) == "");
}

TEST_CASE("each planted bug is found, and its test fails until the bug is gone") {
  std::size_t count = 0;
  for (const std::string sample : sampleNames) {
    for (const Bug& bug : bugsIn(sample)) {
      ++count;
      SUBCASE((sample + ": " + bug.name).c_str()) { checkPlanted(samplePath(sample), bug); }
    }
  }
  CHECK(count >= 25);
}

TEST_CASE("every sample is clean") {
  const std::vector<std::string> paths = compiler::DiskReader{}.expand(inSource("samples")).value();
  REQUIRE(paths.size() >= sampleNames.size());
  for (const std::string& path : paths) {
    const Report report = Draft{path, textOf(path)}.search({.means = {.threads = 2}});
    CHECK_MESSAGE(report.isClean(), renderText(report));
  }
}

TEST_CASE("the result depends neither on threads nor on how many states are kept in memory") {
  const std::string path = samplePath("fulfilment");
  for (const std::string& source : {textOf(path), bugsIn("fulfilment")[2].source, bugsIn("fulfilment")[5].source}) {
    const Draft draft{path, source};
    CHECK(renderJson(draft.search()) == renderJson(draft.search({.means = {.threads = 4, .worldsKept = 20}})));
  }
}

TEST_CASE("no shorter run shows the bug") {
  const Draft draft{samplePath("trip"), bugsIn("trip").front().source};
  const auto length = static_cast<std::uint32_t>(draft.search().sagas.front().violation->story.size());
  CHECK(length == 12);
  const Report shorter = draft.search({.bounds = {.depth = length - 1}});
  CHECK(shorter.isClean());
  CHECK(contains(renderText(shorter), "not searched past 11 inputs in a row"));
}

TEST_CASE("an exhausted budget is no clean result") {
  const std::string path = samplePath("trip");
  const Report report = Draft{path, textOf(path)}.search({.means = {.states = 100}});
  CHECK(report.sagas.front().verdict == Verdict::Exhausted);
  CHECK(report.sagas.front().states == 100);
  CHECK_FALSE(report.isClean());
}

}  // namespace
}  // namespace skald::verify::testing
