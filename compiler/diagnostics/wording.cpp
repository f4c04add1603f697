#include "compiler/diagnostics/wording.hpp"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <numeric>

#include "compiler/source/unicode.hpp"

namespace skald::compiler {
namespace {

constexpr std::size_t longestSuggestion = 64;

/// Counts insertions, deletions, replacements and swaps of neighbours, and disregards letter case.
std::size_t editDistance(std::string_view left, std::string_view right) {
  const auto same = [&](std::size_t row, std::size_t column) {
    return std::tolower(static_cast<unsigned char>(left[row - 1])) ==
           std::tolower(static_cast<unsigned char>(right[column - 1]));
  };
  std::array<std::array<std::size_t, longestSuggestion + 1>, 3> rows{};
  std::iota(rows[0].begin(), rows[0].end(), 0);
  for (std::size_t row = 1; row <= left.size(); ++row) {
    auto& current = rows[row % 3];
    const auto& above = rows[(row + 2) % 3];
    current[0] = row;
    for (std::size_t column = 1; column <= right.size(); ++column) {
      current[column] =
          std::min({above[column] + 1, current[column - 1] + 1, above[column - 1] + (same(row, column) ? 0 : 1)});
      if (row > 1 && column > 1 && same(row, column - 1) && same(row - 1, column)) {
        current[column] = std::min(current[column], rows[(row + 1) % 3][column - 2] + 1);
      }
    }
  }
  return rows[left.size() % 3][right.size()];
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
  if (const std::string fixed = withInitial(name, wantsUpperCase); fixed != name) {
    diagnostic.help = fmt::format("write `{}`: {}", fixed, diagnostic.help);
    diagnostic.fix = Edit{span, fixed};
  }
  return diagnostic;
}

void Suggestion::consider(std::string_view candidate) {
  const auto [shorter, longer] = std::minmax({written_.size(), candidate.size()});
  if (longer > longestSuggestion || longer - shorter > distance_ || candidate == written_) return;
  const std::size_t distance = editDistance(written_, candidate);
  if (distance >= shorter || distance > distance_) return;
  if (distance == distance_ && (best_.empty() || candidate > best_)) return;
  distance_ = distance;
  best_ = candidate;
}

void Suggestion::offer(Diagnostic& diagnostic, Span span) const {
  if (best_.empty()) return;
  diagnostic.help = fmt::format("did you mean `{}`?", best_);
  diagnostic.fix = Edit{span, best_};
}

}  // namespace skald::compiler
