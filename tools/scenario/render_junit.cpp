#include <fmt/format.h>

#include <pugixml.hpp>
#include <sstream>

#include "tools/scenario/report.hpp"
#include "tools/scenario/text.hpp"

namespace skald::scenario {
namespace {

pugi::xml_node addGroup(pugi::xml_node parent, const char* element, const std::string& name) {
  pugi::xml_node group = parent.append_child(element);
  group.append_attribute("name") = printable(name).c_str();
  for (const char* counter : {"tests", "failures", "errors", "skipped"}) group.append_attribute(counter) = 0;
  return group;
}

void countIn(pugi::xml_node suite, const char* counter) {
  for (const pugi::xml_node group : {suite, suite.parent()}) {
    group.attribute(counter) = group.attribute(counter).as_ullong() + 1;
  }
}

pugi::xml_node addCase(pugi::xml_node suite, const std::string& name, const Location& location) {
  countIn(suite, "tests");
  pugi::xml_node node = suite.append_child("testcase");
  node.append_attribute("name") = printable(name).c_str();
  node.append_attribute("classname") = suite.attribute("name").value();
  node.append_attribute("file") = printable(location.file).c_str();
  node.append_attribute("line") = location.line;
  return node;
}

pugi::xml_node addVerdict(pugi::xml_node testCase, const char* element, const char* counter,
                          const std::string& message) {
  countIn(testCase.parent(), counter);
  pugi::xml_node node = testCase.append_child(element);
  node.append_attribute("message") = printable(message).c_str();
  return node;
}

void addIllegalCells(pugi::xml_node root, const SagaCoverage& saga) {
  if (saga.illegalCells.empty()) return;
  const pugi::xml_node suite =
      addGroup(root, "testsuite", fmt::format("{} version {}: illegal transitions", saga.saga, saga.version));
  for (const IllegalCell& cell : saga.illegalCells) {
    const pugi::xml_node node = addCase(suite, fmt::format("{} rejects {}", cell.state, cell.message), cell.location);
    if (cell.verdict == IllegalCell::Verdict::Violated) {
      addVerdict(node, "failure", "failures", cell.violation);
    } else if (cell.verdict != IllegalCell::Verdict::Rejected) {
      const bool unreached = cell.verdict == IllegalCell::Verdict::Unreached;
      addVerdict(node, "skipped", "skipped",
                 unreached ? "no test rests in this state" : "no such message finds the instance");
    }
  }
}

}  // namespace

std::string renderJUnit(const Report& report) {
  pugi::xml_document document;
  const pugi::xml_node root = addGroup(document, "testsuites", "skald");
  pugi::xml_node suite;
  for (const TestResult& test : report.tests) {
    if (printable(test.location.file) != suite.attribute("name").value()) {
      suite = addGroup(root, "testsuite", test.location.file);
    }
    const pugi::xml_node node = addCase(suite, test.name, test.location);
    if (test.failure) {
      addVerdict(node, "failure", "failures", test.failure->message).text() = renderText(*test.failure).c_str();
    }
  }
  if (report.coverage) {
    for (const SagaCoverage& saga : *report.coverage) addIllegalCells(root, saga);
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace skald::scenario
