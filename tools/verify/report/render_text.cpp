#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "tools/scenario/text.hpp"
#include "tools/verify/report/report.hpp"

namespace skald::verify {
namespace {

constexpr std::size_t valuesShown = 6;

class Writer {
 public:
  explicit Writer(const Bounds& bounds) : bounds_{bounds} {}

  void write(const SagaReport& saga) {
    if (!text.empty()) text += '\n';
    line("{} version {}{}{} ({})", saga.saga, saga.version,
         saga.migratedFrom.empty() ? "" : ", migrating from " + saga.migratedFrom,
         saga.companions.empty() ? "" : fmt::format(", with {}", fmt::join(saga.companions, ", ")), saga.location.file);
    const std::string size =
        fmt::format("{}, {}", scenario::counted(saga.states, "state"), scenario::counted(saga.steps, "step"));
    switch (saga.verdict) {
      case Verdict::Violated: return write(*saga.violation, saga.testFile);
      case Verdict::Unconfirmed:
        line("  undecided: the engine did not repeat what the search found: {}", saga.doubt);
        return write(*saga.violation, saga.testFile);
      case Verdict::Clean: line("  no violation within the bounds: {}", size); break;
      case Verdict::NeverStarted:
        line("  undecided: none of the values tried starts it; give it a `test` that does");
        break;
      case Verdict::Exhausted:
        line("  undecided: the budget ran out after {}", size);
        line("  runs of up to {} were searched; raise --states, or narrow the bounds",
             scenario::counted(saga.depth, "input"));
        break;
    }
    line("  bounds: --mishaps {} --rounds {} --items {} --waiting {} --instances {} --values {} --depth {}",
         bounds_.mishaps, bounds_.rounds, bounds_.items, bounds_.waiting, bounds_.instances, bounds_.values,
         bounds_.depth);
    for (const std::string& bound : saga.boundsMet) line("  not searched past {}", bound);
    if (!saga.values.empty()) line("  values:");
    for (const ValuesUsed& used : saga.values) write(used);
    for (const Warning& warning : saga.warnings) {
      line("  warning: {}:{}: {}", warning.location.file, warning.location.line, warning.message);
    }
  }

  std::string text;

 private:
  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text += scenario::printable(fmt::format(format, std::forward<Arguments>(arguments)...)) + '\n';
  }

  void write(const ValuesUsed& used) {
    std::string values;
    std::size_t shown = 0;
    for (; shown < std::min(used.values.size(), valuesShown) && values.size() < 70; ++shown) {
      values += (shown == 0 ? "" : ", ") + scenario::shortened(used.values[shown], 100);
    }
    if (shown < used.values.size()) values += fmt::format(" and {} more", used.values.size() - shown);
    line("    {}: {}{}", used.field, values, used.followsInstance ? ", and others that follow the instance" : "");
  }

  void write(const Violation& violation, const std::string& file) {
    line("  {}: {}", violation.kind, violation.message);
    text += '\n';
    std::size_t number = 0;
    for (const Scene& scene : violation.story) {
      line("  {:>2}. {}", ++number, scene.input);
      for (const std::string& consequence : scene.consequences) line("        {}", consequence);
    }
    text += '\n';
    if (!violation.help.empty()) line("  help: {}", violation.help);
    line("  To reproduce it, add this to {} and run `skald test`:", file);
    text += '\n' + violation.test;
  }

  const Bounds& bounds_;
};

}  // namespace

std::string renderText(const Report& report) {
  Writer writer{report.bounds};
  for (const SagaReport& saga : report.sagas) writer.write(saga);
  return std::move(writer.text);
}

}  // namespace skald::verify
