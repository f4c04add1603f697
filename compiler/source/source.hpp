#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/id.hpp"

namespace skald::compiler {

class SourceFile;
using FileId = Id<SourceFile>;

/// The bytes from `begin` up to `end` of a file's text.
struct Span {
  FileId file;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] Span through(Span last) const { return {file, begin, last.end}; }
  auto operator<=>(const Span&) const = default;
};

/// Both count from 1; a column counts code points.
struct Position {
  std::uint32_t line = 1;
  std::uint32_t column = 1;
};

class SourceFile {
 public:
  SourceFile(std::string path, std::string text);

  /// As the user gave it or as an import led to it; `std.retry` for a built-in file.
  [[nodiscard]] const std::string& path() const { return path_; }
  /// Valid UTF-8 with no byte order mark and the line endings of the original.
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string_view text(Span span) const;
  [[nodiscard]] Position position(std::uint32_t offset) const;
  [[nodiscard]] std::uint32_t lineOf(std::uint32_t offset) const;
  [[nodiscard]] std::uint32_t lineStart(std::uint32_t line) const { return lineStarts_[line - 1]; }
  /// Without its line ending.
  [[nodiscard]] std::string_view line(std::uint32_t line) const;
  [[nodiscard]] std::uint32_t lineCount() const { return static_cast<std::uint32_t>(lineStarts_.size()); }

 private:
  std::string path_;
  std::string text_;
  std::vector<std::uint32_t> lineStarts_;
};

using Sources = Table<SourceFile>;

[[nodiscard]] inline std::string_view textOf(const Sources& sources, Span span) {
  return sources[span.file].text(span);
}

/// `path:line:column`.
[[nodiscard]] std::string locate(const Sources& sources, Span span);

}  // namespace skald::compiler
