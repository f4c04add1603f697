#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/table/transition_table.hpp"
#include "runtime/core/result.hpp"

namespace skald::compiler::table {

inline constexpr std::size_t maxTableBytes = std::size_t{64} << 20U;

struct Difference {
  std::uint32_t line = 0;  ///< In the saved table; 0 if it has no line.
  std::string saga;
  std::string row;      ///< Empty if it concerns a whole column.
  std::string column;   ///< Empty if it concerns a whole row.
  std::string message;  ///< One line that names all of the above but `line`, and both sides.
};

struct Comparison {
  std::vector<std::string> sagas;  ///< Those for which the file holds a table; never empty.
  std::size_t cells = 0;           ///< How many were compared.
  std::vector<Difference> differences;
};

/// Compares the bytes of a saved table, in any of the three formats, with the sagas that it describes. It is a problem
/// if they cannot be read, or describe none of `tables`.
[[nodiscard]] Result<Comparison> checkTable(std::span<const TransitionTable> tables, std::string_view saved);

/// For a terminal: a `path:line: message` line for each difference, then a line that sums up.
[[nodiscard]] std::string renderComparison(const Comparison& comparison, std::string_view path);

}  // namespace skald::compiler::table
