#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <string>

#include "compiler/compile.hpp"
#include "compiler/diagnostics/render.hpp"

namespace skald::testing {

inline const std::filesystem::path sourceFolder{SKALD_SOURCE_DIR};

inline compiler::Compilation requireCompiled(compiler::Compilation compilation) {
  REQUIRE_MESSAGE(compilation.ok(), compiler::renderText(compilation.diagnostics, compilation.sources));
  return compilation;
}

inline compiler::Compilation compiled(const std::string& text, const std::string& path = "input.saga") {
  return requireCompiled(compiler::compileText(text, path));
}

inline std::string textOfFile(const std::filesystem::path& path) { return compiler::DiskReader{}.read(path).value(); }

}  // namespace skald::testing
