#pragma once

#include <string_view>

namespace skald::lsp {

/// Speaks the Language Server Protocol on standard input and output until the editor ends it. Gives whether the editor
/// had asked for a shutdown first, and throws `Refused` if the input is not that protocol.
[[nodiscard]] bool serve(std::string_view version);

}  // namespace skald::lsp
