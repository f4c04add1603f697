#include "tools/lsp/features/blocks.hpp"

#include <fmt/format.h>

namespace skald::lsp {
namespace {

std::string indentationAt(const SourceFile& file, std::uint32_t offset) {
  const std::string_view line = file.line(file.lineOf(offset));
  return std::string{line.substr(0, line.find_first_not_of(" \t"))};
}

bool leadsItsLine(const SourceFile& file, std::uint32_t offset) {
  return file.lineStart(file.lineOf(offset)) + indentationAt(file, offset).size() == offset;
}

/// The first lexeme inside the braces, which is the `}` if they are empty.
Span firstInside(const Snapshot& snapshot, Span braces) {
  const Lexeme& first = snapshot.lexemesAfter({braces.file, braces.begin, braces.begin + 1}).front();
  return {braces.file, first.begin, first.end()};
}

}  // namespace

std::string_view lineEndingOf(const SourceFile& file) {
  const auto end = static_cast<std::uint32_t>(file.line(1).size());
  return file.lineCount() > 1 ? file.text({.begin = end, .end = file.lineStart(2)}) : "\n";
}

std::string escapedInString(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    if (byte == '"' || byte == '\\' || byte == '$') escaped += '\\';
    escaped += byte;
  }
  return escaped;
}

Edit insertBefore(const Snapshot& snapshot, Span next, std::string_view line) {
  const SourceFile& file = snapshot.source(next.file);
  const std::string gap =
      leadsItsLine(file, next.begin) ? std::string{lineEndingOf(file)} + indentationAt(file, next.begin) : "  ";
  return {{next.file, next.begin, next.begin}, std::string{line} + gap};
}

Edit appendTo(const Snapshot& snapshot, Span head, std::string_view line) {
  const SourceFile& file = snapshot.source(head.file);
  const std::string outer = indentationAt(file, head.begin);
  std::string inner = outer + (outer.starts_with('\t') ? "\t" : "  ");
  const std::optional<Span> braces = snapshot.bracesAfter(head);
  const Span first = braces ? firstInside(snapshot, *braces) : Span{};
  if (!braces || first.end == braces->end) {
    return {braces.value_or(Span{head.file, head.end, head.end}),
            fmt::format("{0}{{{1}{2}{3}{1}{4}}}", braces ? "" : " ", lineEndingOf(file), inner, line, outer)};
  }
  const std::uint32_t closer = braces->end - 1;
  if (!leadsItsLine(file, closer)) return {{head.file, closer, closer}, fmt::format(" {} ", line)};
  if (leadsItsLine(file, first.begin)) inner = indentationAt(file, first.begin);
  const std::uint32_t lineStart = file.lineStart(file.lineOf(closer));
  return {{head.file, lineStart, lineStart}, fmt::format("{}{}{}", inner, line, lineEndingOf(file))};
}

Edit prependTo(const Snapshot& snapshot, Span head, std::string_view line) {
  const std::optional<Span> braces = snapshot.bracesAfter(head);
  if (!braces || firstInside(snapshot, *braces).end == braces->end) return appendTo(snapshot, head, line);
  return insertBefore(snapshot, firstInside(snapshot, *braces), line);
}

}  // namespace skald::lsp
