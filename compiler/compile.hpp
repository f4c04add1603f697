#pragma once

#include <string>
#include <vector>

#include "compiler/diagnostics/diagnostic.hpp"
#include "compiler/model/model.hpp"
#include "compiler/source/file_reader.hpp"

namespace skald::compiler {

struct Compilation {
  Sources sources;
  Diagnostics diagnostics;  ///< Sorted by file and position.
  model::Model model;       ///< Whole only if `ok()`.

  [[nodiscard]] bool ok() const { return !hasErrors(diagnostics); }
};

/// Parses and checks files and folders, with all that they import. A path that cannot be read is a diagnostic.
[[nodiscard]] Compilation compile(const std::vector<std::string>& paths, const FileReader& reader = DiskReader{});

/// Compiles one text, which can import only `std.*`.
[[nodiscard]] Compilation compileText(std::string text, const std::string& path = "input.saga");

}  // namespace skald::compiler
