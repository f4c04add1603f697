#pragma once

#include <span>
#include <string>

#include "compiler/table/transition_table.hpp"

namespace skald::compiler::table {

enum class Format : std::uint8_t { Markdown, Csv, Json };

/// One document that holds all of the tables.
[[nodiscard]] std::string renderTables(std::span<const TransitionTable> tables, Format format);

/// One of the `sagas` of the JSON format, on one line.
[[nodiscard]] std::string tableJson(const TransitionTable& table);

/// Text on one line as a cell that a spreadsheet takes for text, and not for a formula, number or date.
[[nodiscard]] std::string csvText(const std::string& text);

}  // namespace skald::compiler::table
