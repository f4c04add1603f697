#pragma once

#include <string>
#include <string_view>

namespace skald::compiler::table {

/// The same for all ways to write one name: `StockReserved`, `stock reserved`, `STOCK_RESERVED`.
[[nodiscard]] std::string foldedName(std::string_view utf8);

/// Whether a saved cell says what the generated one does, apart from letter case, spaces, typographic quotes, dashes
/// and arrows, and the note on where an item is inherited from.
[[nodiscard]] bool saysTheSame(std::string_view saved, std::string_view generated);

/// Without spaces of any kind at its ends, nor the apostrophe that keeps a spreadsheet cell text.
[[nodiscard]] std::string trimmedCell(std::string_view utf8);

}  // namespace skald::compiler::table
