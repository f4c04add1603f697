#pragma once

#include "tools/lsp/project/project.hpp"

namespace skald::lsp {

struct Fix {
  std::string title;
  std::vector<Edit> edits;  ///< In the diagnostic's own file; they do not overlap.
};

/// The likeliest first.
[[nodiscard]] std::vector<Fix> fixesFor(Project& project, const Snapshot& snapshot,
                                        const compiler::Diagnostic& diagnostic);

}  // namespace skald::lsp
