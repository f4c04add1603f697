#include "compiler/diagnostics/wording.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/source/unicode.hpp"

namespace skald::compiler {
namespace {

/// `MAX_TRIES` becomes `maxTries`; in any other name only the first letter changes.
std::string withCase(std::string_view name, bool upperCase) {
  if (upperCase || name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != std::string_view::npos) {
    return withInitial(name, upperCase);
  }
  std::string fixed;
  bool startsWord = false;
  for (const char letter : name) {
    if (letter != '_') fixed += withInitial({&letter, 1}, startsWord);
    startsWord = letter == '_';
  }
  return fixed;
}

}  // namespace

std::string listOf(const std::vector<std::string>& items, std::string_view conjunction) {
  constexpr std::size_t most = 12;
  if (items.size() <= 1) return items.empty() ? "" : items.front();
  const std::size_t leading = std::min(items.size(), most) - 1;
  return fmt::format("{} {} {}", fmt::join(items.data(), items.data() + leading, ", "), conjunction,
                     items.size() > most ? fmt::format("{} more", items.size() - leading) : items.back());
}

Diagnostic wrongCase(Span span, std::string_view name, bool wantsUpperCase) {
  Diagnostic diagnostic{
      .code = Code::WrongCase,
      .span = span,
      .message = fmt::format("`{}` must {}start with an upper-case letter here", name, wantsUpperCase ? "" : "not "),
      .help = "types, enum values, messages, sagas and states start with one, and no other name does"};
  if (const std::string fixed = withCase(name, wantsUpperCase); fixed != name) {
    diagnostic.help = fmt::format("write `{}`: {}", fixed, diagnostic.help);
    diagnostic.fix = Edit{span, fixed};
  }
  return diagnostic;
}

void Suggestion::offer(Diagnostic& diagnostic, Span span) const {
  if (best().empty()) return;
  diagnostic.help = fmt::format("did you mean `{}`?", best());
  diagnostic.fix = Edit{span, best()};
}

}  // namespace skald::compiler
