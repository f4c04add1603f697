#include "tools/scenario/text.hpp"

#include <fmt/format.h>

#include <algorithm>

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

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const std::string_view letter = text.substr(0, firstCharacterSize(text));
    if (letter.empty() || letter == "\uFFFE" || letter == "\uFFFF") {
      safe += "\uFFFD";
    } else if (letter == "\n") {
      safe += "\\n";
    } else if ((letter < " " && letter != "\t") || (letter >= "\x7F" && letter < "\u00A0")) {
      safe += fmt::format("\\u{{{:x}}}", static_cast<unsigned char>(letter.back()));
    } else {
      safe += letter;
    }
    text.remove_prefix(std::max<std::size_t>(letter.size(), 1));
  }
  return safe;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace skald::scenario
