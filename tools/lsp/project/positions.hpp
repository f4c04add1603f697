#pragma once

#include <cstdint>
#include <string>

#include "compiler/source/source.hpp"

namespace skald::lsp {

using compiler::FileId;
using compiler::SourceFile;
using compiler::Span;

/// Both count from 0, and a character is a UTF-16 code unit.
struct Position {
  std::uint32_t line = 0;
  std::uint32_t character = 0;
};

struct Range {
  Position start;
  Position end;
};

/// A place past the end of its line or of the file means that end, and one inside a character means its start.
[[nodiscard]] std::uint32_t offsetAt(const SourceFile& file, Position position);
[[nodiscard]] Position positionAt(const SourceFile& file, std::uint32_t offset);

[[nodiscard]] std::string uriOfPath(const std::string& path);
/// A URI that names no file, such as that of an unsaved buffer, stands for itself.
[[nodiscard]] std::string pathOfUri(const std::string& uri);

}  // namespace skald::lsp
