#pragma once

#include <string>
#include <vector>

#include "compiler/diagnostics/diagnostic.hpp"
#include "compiler/model/model.hpp"
#include "compiler/syntax/ast.hpp"

namespace skald::compiler::semantic {

struct NameIndex;

/// A parsed file with its imports found.
struct Unit {
  FileId file;
  ast::File syntax;
  std::vector<FileId> imports;
  std::string library;  ///< `retry` for `std.retry`; empty for a user's file.
  bool requested = false;
  bool damaged = false;  ///< It or something that it imports has lost lines to an error that is already reported.
};

/// The library that declares `Fault`. Every file sees it without an import.
inline constexpr std::string_view preludeLibrary = "prelude";

/// Resolves names and types. Each unit comes after its imports, and the prelude and `std.retry` come first.
[[nodiscard]] model::Model check(const std::vector<Unit>& units, const Sources& sources, Diagnostics& diagnostics,
                                 NameIndex* names = nullptr);

}  // namespace skald::compiler::semantic
