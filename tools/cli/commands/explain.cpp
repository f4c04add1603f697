#include <fmt/format.h>

#include "compiler/diagnostics/codes.hpp"
#include "runtime/core/result.hpp"
#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/terminal.hpp"

namespace skald::cli {

Exit explain(const ExplainOptions& options) {
  if (options.code.empty()) {
    Columns codes;
    for (const auto& info : compiler::codeTable)
      codes.add({{std::string{info.id}, Tone::Strong}, {std::string{info.title}}});
    codes.print();
    return Exit::Success;
  }
  const auto code = compiler::findCode(options.code);
  if (!code) {
    throw Refused{{"unknown_code", fmt::format("`{}` is not a code; `skald explain` lists them all", options.code)}};
  }
  const auto& info = compiler::infoOf(*code);
  fmt::print("{}\n\n", paint(fmt::format("{}: {}", info.id, info.title), Tone::Strong));
  printDocument(compiler::explanationOf(*code));
  return Exit::Success;
}

}  // namespace skald::cli
