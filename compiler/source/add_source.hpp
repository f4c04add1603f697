#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compiler/diagnostics/diagnostic.hpp"

namespace skald::compiler {

/// Adds the text of a file's bytes. Gives nothing, and reports why, if they are too many or are not text.
[[nodiscard]] std::optional<FileId> addSource(const std::string& path, std::string_view bytes, Sources& sources,
                                              Diagnostics& diagnostics);

}  // namespace skald::compiler
