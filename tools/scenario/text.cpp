#include "tools/scenario/text.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

namespace skald::scenario {

Location locationOf(const compiler::Sources& sources, compiler::Span span) {
  const compiler::Position position = sources[span.file].position(span.begin);
  return {sources[span.file].path(), position.line, position.column};
}

std::string describe(const Location& location) {
  return fmt::format("{}:{}:{}", location.file, location.line, location.column);
}

std::string shortened(std::string text, std::size_t maxBytes) {
  if (text.size() <= maxBytes) return text;
  while (maxBytes > 0 && (static_cast<unsigned char>(text[maxBytes]) & 0xC0U) == 0x80U) --maxBytes;
  text.resize(maxBytes);
  return text + "...";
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
  return shortened(std::move(line), 160);
}

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    utf8proc_int32_t point = 0;
    const utf8proc_ssize_t length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                                     static_cast<utf8proc_ssize_t>(text.size()), &point);
    const std::size_t bytes = length > 0 ? static_cast<std::size_t>(length) : 1;
    if (length <= 0) {
      safe += "\uFFFD";
    } else if ((utf8proc_category(point) == UTF8PROC_CATEGORY_CC && point != '\t') || point == 0xFFFE ||
               point == 0xFFFF) {
      safe += point == '\n' ? "\\n" : fmt::format("\\u{{{:x}}}", point);
    } else {
      safe += text.substr(0, bytes);
    }
    text.remove_prefix(bytes);
  }
  return safe;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace skald::scenario
