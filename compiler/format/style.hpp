#pragma once

#include <vector>

#include "compiler/format/page.hpp"
#include "compiler/syntax/concrete.hpp"

namespace skald::compiler::format {

/// Says where each construct has spaces, and where it may or must break.
[[nodiscard]] std::vector<Piece> applyStyle(const concrete::Document& tree);

}  // namespace skald::compiler::format
