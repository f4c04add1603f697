#pragma once

#include <span>
#include <string_view>

namespace skald::compiler {

/// A file that the build puts into the binary.
struct EmbeddedFile {
  std::string_view name;  ///< Without its folder and extension.
  std::string_view text;
};

[[nodiscard]] std::span<const EmbeddedFile> standardLibraryFiles();
[[nodiscard]] std::span<const EmbeddedFile> explanationFiles();

}  // namespace skald::compiler
