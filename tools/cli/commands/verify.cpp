#include "tools/verify/report/verify.hpp"

#include <fmt/format.h>

#include <chrono>
#include <thread>

#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/progress_bar.hpp"
#include "tools/cli/support/sources.hpp"
#include "tools/cli/support/terminal.hpp"

namespace skald::cli {
namespace {

verify::Report searchWithProgress(const compiler::Compilation& compilation, const VerifyOptions& options) {
  using Clock = std::chrono::steady_clock;
  // A log gets a line now and then, where a terminal has one that is redrawn.
  const bool redraws = isTerminal(stderr);
  const std::chrono::milliseconds pause{redraws ? 200 : 10'000};
  ProgressBar bar{options.states};
  Clock::time_point shownAt = Clock::now();
  const auto show = [&](const verify::Progress& progress) {
    if (Clock::now() - shownAt < pause) return;
    shownAt = Clock::now();
    const std::string label = fmt::format("{} of {} states, depth {}", progress.states, options.states, progress.depth);
    if (redraws) return bar.draw(progress.states, label);
    fmt::print(stderr, "searching: {}\n", label);
  };
  const unsigned threads = options.threads != 0 ? options.threads : std::thread::hardware_concurrency();
  return verify::verify(compilation, selectSagas(compilation, options.saga),
                        {options.bounds, {.states = options.states, .threads = threads, .onProgress = show}})
      .value();
}

}  // namespace

Exit verifySagas(const VerifyOptions& options) {
  const verify::Report report = searchWithProgress(compileOrRefuse(options.paths), options);
  printDocument(options.json ? verify::renderJson(report) : verify::renderText(report));
  if (report.has(verify::Verdict::Violated)) return Exit::BadInput;
  return report.isClean() ? Exit::Success : Exit::Undecided;
}

}  // namespace skald::cli
