// Each file below cases/ is compiled alone. A comment line such as
//   //   ^^^^ error E0201: there is no type `Lin`
// expects that diagnostic under the carets, on the nearest line above that is no such comment. The text may be cut
// short. A span that starts in the first two columns or runs over several lines is marked `// <- error ...`.
// A following `// help: ...` line expects that help. A missing or an extra diagnostic fails the file.
// With SKALD_REFRESH=1 the comments are rewritten to match; read the diff.

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <regex>

#include "tests/compiler/support.hpp"

namespace skald::compiler::testing {
namespace {

struct Expectation {
  std::uint32_t line = 0;
  std::string marker;  ///< From the slashes up to the severity.
  std::string text;
  std::string help;
};

Expectation expectationFor(const Diagnostic& diagnostic, const Sources& sources) {
  const SourceFile& file = sources[diagnostic.span.file];
  const Position begin = file.position(diagnostic.span.begin);
  const Position end = file.position(diagnostic.span.end);
  const bool fitsCarets = begin.column > 2 && begin.line == end.line && end.column > begin.column;
  return {begin.line,
          fitsCarets ? std::string(begin.column - 1, ' ') + std::string(end.column - begin.column, '^') : "<-",
          fmt::format("{} {}: {}", diagnostic.severity() == Severity::Error ? "error" : "warning",
                      infoOf(diagnostic.code).id, diagnostic.message),
          diagnostic.help};
}

struct CaseFile {
  std::vector<Expectation> expectations;
  std::vector<std::uint32_t> sourceLines;  ///< Those that expect nothing.
};

CaseFile readCase(const SourceFile& file) {
  static const std::regex diagnosticLine{R"(\s*//\s*(\^+|<-) ((error|warning) .*))"};
  static const std::regex helpLine{R"(\s*//\s*help: (.*))"};
  CaseFile read;
  for (std::uint32_t number = 1; number <= file.lineCount(); ++number) {
    const std::string line{file.line(number)};
    std::smatch match;
    if (std::regex_match(line, match, diagnosticLine)) {
      const std::string indent(match[1] == "<-" ? 0 : static_cast<std::size_t>(match.position(1)), ' ');
      read.expectations.push_back({read.sourceLines.back(), indent + match[1].str(), match[2]});
    } else if (!read.expectations.empty() && std::regex_match(line, match, helpLine)) {
      read.expectations.back().help = match[1];
    } else {
      read.sourceLines.push_back(number);
    }
  }
  return read;
}

bool meets(const Expectation& actual, const Expectation& expected) {
  return actual.line == expected.line && (expected.marker == "<-" || actual.marker == expected.marker) &&
         actual.text.starts_with(expected.text) && actual.help.starts_with(expected.help);
}

std::string commentFor(const Expectation& one) {
  return fmt::format("//{} {}\n", one.marker == "<-" ? " <-" : one.marker.substr(2), one.text);
}

void refresh(const SourceFile& file, const CaseFile& read, const std::vector<Expectation>& actual) {
  std::ofstream out{file.path()};
  for (const std::uint32_t number : read.sourceLines) {
    if (number < file.lineCount() || !file.line(number).empty()) out << file.line(number) << '\n';
    for (const Expectation& one : actual) {
      if (one.line == number) out << commentFor(one) << (one.help.empty() ? "" : "// help: " + one.help + "\n");
    }
  }
}

void checkCase(const std::string& path) {
  const Compilation compilation = compile({path});
  const SourceFile& file = *std::ranges::find(compilation.sources, path, &SourceFile::path);
  CaseFile read = readCase(file);
  std::vector<Expectation> actual;
  for (const Diagnostic& one : compilation.diagnostics) actual.push_back(expectationFor(one, compilation.sources));
  std::string differences;
  for (const Expectation& one : actual) {
    const auto match =
        std::ranges::find_if(read.expectations, [&](const Expectation& expected) { return meets(one, expected); });
    if (match != read.expectations.end()) {
      read.expectations.erase(match);
    } else {
      differences += fmt::format("unexpected at line {}:\n{}\n{}", one.line, file.line(one.line), commentFor(one));
    }
  }
  for (const Expectation& one : read.expectations)
    differences += fmt::format("missing at line {}:\n{}", one.line, commentFor(one));
  if (!differences.empty() && std::getenv("SKALD_REFRESH") != nullptr) return refresh(file, read, actual);
  CHECK_MESSAGE(differences.empty(), path, "\n", differences);
}

}  // namespace

TEST_CASE("each case file gives exactly the diagnostics written in it") {
  for (const std::string& path : sagaFilesIn("tests/compiler/cases")) checkCase(path);
}

TEST_CASE("the shared examples compile") {
  const Result<std::vector<std::string>> paths = DiskReader{}.expand(SKALD_SOURCE_DIR "/../shared/examples");
  if (!paths || !paths->front().ends_with(".saga")) {
    MESSAGE("skipped: ../shared/examples is absent");
    return;
  }
  for (const std::string& path : *paths) {
    const Compilation compilation = compile({path});
    CHECK_MESSAGE(compilation.ok(), rendered(compilation));
  }
}

}  // namespace skald::compiler::testing
