#pragma once

#include <span>
#include <string>

#include "compiler/table/transition_table.hpp"

namespace skald::compiler::table {

enum class Format : std::uint8_t { Markdown, Csv, Json };

/// One document that holds all of the tables.
[[nodiscard]] std::string renderTables(std::span<const TransitionTable> tables, Format format);

}  // namespace skald::compiler::table
