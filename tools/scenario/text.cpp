#include "tools/scenario/text.hpp"

#include <fmt/format.h>

#include "runtime/core/unicode.hpp"

namespace skald::scenario {

Location locationOf(const compiler::Sources& sources, compiler::Span span) {
  const compiler::Position position = sources[span.file].position(span.begin);
  return {sources[span.file].path(), position.line, position.column};
}

std::string describe(const Location& location) {
  return fmt::format("{}:{}:{}", location.file, location.line, location.column);
}

std::string shortened(std::string_view text, std::size_t characters) {
  const std::string_view start = firstCodePoints(text, characters);
  return fmt::format("{}{}", start, start.size() < text.size() ? "..." : "");
}

std::string excerpt(const compiler::Sources& sources, compiler::Span span) {
  std::string line;
  bool atLineStart = false;
  for (const char letter : textOf(sources, span)) {
    const bool endsLine = letter == '\n' || letter == '\r';
    if (atLineStart && (endsLine || letter == ' ' || letter == '\t')) continue;
    line += endsLine ? ' ' : letter;
    atLineStart = endsLine;
  }
  return shortened(line, 160);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace skald::scenario
