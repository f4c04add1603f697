#pragma once

#include <optional>
#include <string>

#include "compiler/diagnostics/diagnostic.hpp"

namespace skald::compiler {

/// The text in its canonical layout, with every comment, and with the line ending that its first line has.
/// Gives nothing, and adds to `diagnostics`, if the text has a syntax error. Names and types are not checked.
/// `text` is valid UTF-8 with no byte order mark, as in `SourceFile`.
[[nodiscard]] std::optional<std::string> formatSource(FileId file, const std::string& text, Diagnostics& diagnostics);

}  // namespace skald::compiler
