#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/result.hpp"

namespace skald::compiler::table {

inline constexpr std::size_t maxSavedCells = 5'000'000;

struct SavedCell {
  std::string text;
  std::uint32_t line = 0;
};

struct SavedRow {
  enum class Kind : std::uint8_t {
    Any,    ///< The format does not say.
    Prose,  ///< Text between tables.
    Header,
    Body,
  };

  Kind kind = Kind::Any;
  std::uint32_t line = 0;
  std::map<std::size_t, SavedCell> cells;  ///< By column; none is empty.
};

/// The rows of a saved table, whatever its format. Blank ones are left out.
class Sheet {
 public:
  void startRow(SavedRow::Kind kind, std::uint32_t line);
  /// Adds to the row last started, unless the text is blank. Throws `Refused` past `maxSavedCells`.
  void addCell(std::size_t column, std::string_view text, std::uint32_t line);

  std::vector<SavedRow> rows;

 private:
  SavedRow next_;
  bool started_ = false;
  std::size_t cells_ = 0;
};

/// Tells JSON, Markdown and separated values apart by their content. Of the possible separators it takes the one that
/// gives most cells for which `isKnown` holds.
[[nodiscard]] Result<Sheet> readSheet(std::string_view bytes, const std::function<bool(const std::string&)>& isKnown);

/// Each array of flat objects becomes a table, under a title made of the `saga` and `version` beside it.
[[nodiscard]] Result<Sheet> readJsonSheet(const std::string& text);

[[nodiscard]] inline Problem badTable(std::string message) { return {"bad_table", std::move(message)}; }

}  // namespace skald::compiler::table
