#pragma once

#include "tools/lsp/project/project.hpp"

namespace skald::lsp {

/// What a rename at the cursor would rename, or why there is nothing to.
[[nodiscard]] Result<const Symbol*> renamableAt(const Snapshot& snapshot, Span cursor);

/// The edits, sorted. `snapshot` is of `paths`, which hold every file that has the old or the new name.
/// The edited files are compiled, and the rename is refused if any name would then mean something else.
[[nodiscard]] Result<std::vector<Edit>> rename(const Snapshot& snapshot, const std::vector<std::string>& paths,
                                               const compiler::FileReader& reader, Span cursor,
                                               const std::string& newName);

}  // namespace skald::lsp
