#pragma once

#include <algorithm>

#include "compiler/source/embedded.hpp"
#include "runtime/core/require.hpp"

namespace skald::cli {

/// By the name of their shell.
[[nodiscard]] std::span<const compiler::EmbeddedFile> completionScripts();
/// What `skald new` starts from.
[[nodiscard]] std::span<const compiler::EmbeddedFile> scaffoldFiles();

[[nodiscard]] inline std::string_view embeddedText(std::span<const compiler::EmbeddedFile> files,
                                                   std::string_view name) {
  const auto file = std::ranges::find(files, name, &compiler::EmbeddedFile::name);
  require(file != files.end(), "the file is built in");
  return file->text;
}

}  // namespace skald::cli
