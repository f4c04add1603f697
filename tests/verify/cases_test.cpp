// In a file of cases/, `// says: text` and `// never: text` are about what `skald verify` prints for it.

#include <sstream>

#include "tests/verify/support.hpp"

namespace skald::verify::testing {
namespace {

TEST_CASE("case files") {
  const std::vector<std::string> paths = compiler::DiskReader{}.expand(inSource("tests/verify/cases")).value();
  for (const std::string& path : paths) {
    const Draft draft{path, textOf(path)};
    const Report report = draft.search();
    const std::string printed = renderText(report);
    INFO(printed);
    CHECK_FALSE(report.has(Verdict::Unconfirmed));
    std::istringstream lines{textOf(path)};
    std::size_t claims = 0;
    for (std::string line; std::getline(lines, line);) {
      const bool says = line.starts_with("// says: ");
      if (!says && !line.starts_with("// never: ")) continue;
      ++claims;
      CHECK_MESSAGE(contains(printed, line.substr(line.find(':') + 2)) == says, line);
    }
    CHECK(claims > 0);
  }
}

}  // namespace
}  // namespace skald::verify::testing
