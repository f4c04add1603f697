#include <fmt/color.h>
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "tools/scenario/report.hpp"
#include "tools/scenario/text.hpp"

namespace skald::scenario {
namespace {

class TextReport {
 public:
  explicit TextReport(compiler::Colour colour) : colour_{colour} {}

  std::string render(const Report& report) {
    const std::string* file = nullptr;
    for (const TestResult& test : report.tests) {
      if (file == nullptr || *file != test.location.file) line("{}", printable(test.location.file));
      file = &test.location.file;
      line("  {} {}", test.failure ? bad("FAIL") : good("ok  "), printable(test.name));
    }
    for (const TestResult& test : report.tests) {
      if (test.failure)
        text_ += fmt::format("\n{} {}\n{}", bad("FAIL"), printable(test.name), renderText(*test.failure));
    }
    if (report.coverage) {
      for (const SagaCoverage& saga : *report.coverage) coverage(saga);
    }
    summary(report);
    return std::move(text_);
  }

 private:
  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Arguments>(arguments)...);
    text_ += '\n';
  }

  [[nodiscard]] std::string painted(fmt::terminal_color paint, const std::string& text) const {
    return colour_ == compiler::Colour::On ? fmt::format(fmt::fg(paint) | fmt::emphasis::bold, "{}", text) : text;
  }
  [[nodiscard]] std::string good(const std::string& text) const { return painted(fmt::terminal_color::green, text); }
  [[nodiscard]] std::string bad(const std::string& text) const { return painted(fmt::terminal_color::red, text); }

  void coverage(const SagaCoverage& saga) {
    line("\nCoverage of {} version {} ({})", saga.saga, saga.version, printable(saga.location.file));
    for (const Feature feature : allFeatures) {
      const Score score = saga.score(feature);
      if (score.total == 0) continue;
      line("  {}s: {} of {} reached", nameOf(feature), score.reached, score.total);
      for (const Target& target : saga.targets) {
        if (target.feature != feature || target.reached) continue;
        line("    {}:{}: {}{}", printable(target.location.file), target.location.line,
             target.state.empty() ? "" : "in " + target.state + ", ", printable(target.text));
      }
    }
    if (saga.illegalCells.empty()) return;
    line("  illegal transitions: {} of {} tried and rejected", saga.count(IllegalCell::Verdict::Rejected),
         saga.illegalCells.size());
    untried(saga, IllegalCell::Verdict::Unreached, "no test rests in");
    untried(saga, IllegalCell::Verdict::Uncorrelated, "no such message finds an instance in");
    for (const IllegalCell& cell : saga.illegalCells) {
      if (cell.verdict != IllegalCell::Verdict::Violated) continue;
      line("    {}:{}: {} {} in {}: {}", printable(cell.location.file), cell.location.line, bad("FAIL"), cell.message,
           cell.state, printable(cell.violation));
    }
  }

  void untried(const SagaCoverage& saga, IllegalCell::Verdict verdict, std::string_view why) {
    std::map<std::tuple<std::uint32_t, std::string>, std::vector<std::string>> byState;
    for (const IllegalCell& cell : saga.illegalCells) {
      if (cell.verdict == verdict) byState[{cell.location.line, cell.state}].push_back(cell.message);
    }
    for (const auto& [place, messages] : byState) {
      line("    {}:{}: {} {}: {}", printable(saga.location.file), std::get<0>(place), why, std::get<1>(place),
           fmt::join(messages, ", "));
    }
  }

  void summary(const Report& report) {
    if (!text_.empty()) text_ += '\n';
    const std::size_t failed = report.failures();
    const std::string leftOut =
        report.filteredOut == 0 ? "" : fmt::format(", {} left out by the filter", report.filteredOut);
    if (report.tests.empty()) {
      line("No tests ran{}", leftOut);
    } else if (failed == 0) {
      line("{}{}", good(counted(report.tests.size(), "test") + " passed"), leftOut);
    } else {
      line("{}, {} passed{}", bad(counted(failed, "test") + " failed"), report.tests.size() - failed, leftOut);
    }
    if (failed == 0 && !report.passed()) line("{}", bad("An illegal transition was not rejected"));
  }

  compiler::Colour colour_;
  std::string text_;
};

}  // namespace

std::string renderText(const TestFailure& failure) {
  std::string text =
      fmt::format("{}: {}\n{:>5} | {}\n", printable(describe(failure.location)), printable(failure.message),
                  failure.location.line, printable(shortened(failure.sourceLine)));
  for (const std::string& detail : failure.details) text += fmt::format("  {}\n", printable(detail));
  if (!failure.timeline.empty()) text += "\n  Timeline\n";
  for (const std::string& entry : failure.timeline) text += fmt::format("  {}\n", printable(entry));
  return text;
}

std::string renderText(const Report& report, compiler::Colour colour) { return TextReport{colour}.render(report); }

}  // namespace skald::scenario
