#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>
#include <string>
#include <string_view>

namespace skald {

/// Finds the candidate that a misspelt name most likely stands for.
class ClosestName {
 public:
  explicit ClosestName(std::string_view written) : written_{written}, distance_{(written.size() + 2) / 3 + 1} {}

  void consider(std::string_view candidate) {
    const auto [shorter, longer] = std::minmax({written_.size(), candidate.size()});
    if (longer > longestSuggestion || longer - shorter > distance_ || candidate == written_) return;
    const std::size_t distance = editDistance(written_, candidate);
    if (distance >= shorter || distance > distance_) return;
    if (distance == distance_ && (best_.empty() || candidate > best_)) return;
    distance_ = distance;
    best_ = candidate;
  }

  /// Chooses a name whatever its spelling.
  void insistOn(std::string_view name) {
    best_ = name;
    distance_ = 0;
  }

  /// Empty if no candidate is close enough.
  [[nodiscard]] const std::string& best() const { return best_; }

 private:
  static constexpr std::size_t longestSuggestion = 64;

  /// Counts insertions, deletions, replacements and swaps of neighbours, and disregards letter case.
  static std::size_t editDistance(std::string_view left, std::string_view right) {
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

  std::string written_;
  std::string best_;
  std::size_t distance_;  // what a candidate must beat
};

}  // namespace skald
