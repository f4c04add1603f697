#include <fmt/format.h>

#include "tests/compiler/support.hpp"

namespace skald::compiler::testing {
namespace {

const std::string shopContracts = R"(
event Go { id: string }
event Stop { id: string }
service shop {
  command Pay { id: string } returns Paid {} rejects Declined {}
  command Refund { id: string }
}
)";

std::string stepsOf(const Diagnostic& diagnostic) {
  std::string steps;
  for (const Label& step : diagnostic.path) steps += step.message + "\n";
  return steps;
}

}  // namespace

TEST_CASE("a flow error shows the path on which it happens, and its fix compiles") {
  std::string source = shopContracts + R"(
saga Order version 1 {
  key id: string
  start on Go { goto Paying }
  on Stop { goto Failed because "stopped" }
  state Paying {
    call Pay { id } undo Refund { id }
    on Declined { goto Waiting }
    on Paid { goto Packing }
    defer Stop
    after 5m { compensate to Failed }
  }
  state Packing { defer Stop  after 1h { goto Waiting } }
  state Waiting { after 1d { goto Done } }
  success Done
  failure Failed
})";
  const Compilation compilation = compileText(source);
  REQUIRE(codesOf(compilation) == "E0301");
  const Diagnostic& error = compilation.diagnostics.front();
  // The shorter way to `Waiting`, by `Declined`, leaves nothing to undo.
  CHECK(stepsOf(error) ==
        "`Go` starts the saga: it goes to `Paying`\n"
        "`Paying` calls `Pay`\n"
        "in `Paying`, `Paid` arrives: it goes to `Packing`\n"
        "in `Packing`, the timer fires after 1h: it goes to `Waiting`\n"
        "in `Waiting`, `Stop` arrives: it goes to `Failed`\n");
  REQUIRE(error.fix);
  source.replace(error.fix->span.begin, error.fix->span.end - error.fix->span.begin, error.fix->replacement);
  CHECK(rendered(compileText(source)) == "");
}

TEST_CASE("a long chain of states is followed to its end, and its path is shortened") {
  constexpr int length = 1500;
  std::string source = shopContracts + R"(
saga Chain version 1 {
  key id: string
  start on Go { goto Paying }
  state Paying {
    call Pay { id } undo Refund { id }
    on settled { goto S0 }
    after 5m { compensate to Failed }
  }
  failure Failed
)";
  for (int index = 0; index < length; ++index)
    source += fmt::format("state S{} {{ on done {{ goto S{} }} }}\n", index, index + 1);
  const Compilation compilation = compileText(source + fmt::format("failure S{} }}", length));
  REQUIRE(codesOf(compilation) == "E0301");
  CHECK(compilation.diagnostics.front().path.size() < 20);
}

}  // namespace skald::compiler::testing
