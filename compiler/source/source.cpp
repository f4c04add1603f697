#include "compiler/source/source.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace skald::compiler {

SourceFile::SourceFile(std::string path, std::string text)
    : path_{std::move(path)}, text_{std::move(text)}, lineStarts_{0} {
  for (std::uint32_t offset = 0; offset < text_.size(); ++offset) {
    const bool endsLine = text_[offset] == '\n' || (text_[offset] == '\r' && text_[offset + 1] != '\n');
    if (endsLine) lineStarts_.push_back(offset + 1);
  }
}

std::string_view SourceFile::text(Span span) const {
  return std::string_view{text_}.substr(span.begin, span.end - span.begin);
}

std::uint32_t SourceFile::lineOf(std::uint32_t offset) const {
  return static_cast<std::uint32_t>(std::ranges::upper_bound(lineStarts_, offset) - lineStarts_.begin());
}

Position SourceFile::position(std::uint32_t offset) const {
  const std::uint32_t number = lineOf(offset);
  const std::string_view before = text({.begin = lineStart(number), .end = offset});
  const auto codePoints = std::ranges::count_if(before, [](char byte) { return (byte & 0xC0) != 0x80; });
  return {.line = number, .column = static_cast<std::uint32_t>(codePoints) + 1};
}

std::string_view SourceFile::line(std::uint32_t line) const {
  const std::string_view rest = std::string_view{text_}.substr(lineStart(line));
  std::string_view whole = line < lineCount() ? rest.substr(0, lineStart(line + 1) - lineStart(line)) : rest;
  while (whole.ends_with('\n') || whole.ends_with('\r')) whole.remove_suffix(1);
  return whole;
}

std::string locate(const Sources& sources, Span span) {
  const SourceFile& file = sources[span.file];
  const Position position = file.position(span.begin);
  return fmt::format("{}:{}:{}", file.path(), position.line, position.column);
}

}  // namespace skald::compiler
