#pragma once

#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "compiler/compile.hpp"
#include "compiler/diagnostics/render.hpp"

namespace skald::compiler::testing {

inline std::string rendered(const Compilation& compilation) {
  return renderText(compilation.diagnostics, compilation.sources);
}

/// The codes of the diagnostics in order, such as `E0201 E0204`.
inline std::string codesOf(const Compilation& compilation) {
  std::string codes;
  for (const Diagnostic& one : compilation.diagnostics)
    codes.append(codes.empty() ? "" : " ").append(infoOf(one.code).id);
  return codes;
}

/// The `.saga` files below a folder of the repository.
inline std::vector<std::string> sagaFilesIn(const std::string& folder) {
  return DiskReader{}.expand(SKALD_SOURCE_DIR "/" + folder).value();
}

inline std::string repeated(std::string_view piece, std::size_t times) {
  std::string text;
  for (std::size_t count = 0; count < times; ++count) text += piece;
  return text;
}

}  // namespace skald::compiler::testing
