#include "compiler/bpmn/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "compiler/source/unicode.hpp"

namespace skald::compiler::bpmn {

namespace {

constexpr double pixelsPerColumn = 6.4;

}  // namespace

std::string spaced(std::string_view name) {
  std::string words;
  unsigned char before = 0;
  for (const unsigned char byte : name) {
    if (std::isupper(byte) != 0 && std::islower(before) != 0) words += ' ';
    words += static_cast<char>(byte);
    before = byte;
  }
  return words;
}

std::string shortened(std::string_view text) {
  constexpr int longest = 80;
  std::string_view rest = text;
  for (int count = 0; count < longest && !rest.empty(); ++count) takeCodePoint(rest);
  return fmt::format("{}{}", text.substr(0, text.size() - rest.size()), rest.empty() ? "" : "...");
}

std::string isoDuration(Duration duration) {
  const std::chrono::hh_mm_ss parts{std::max(duration, Duration{})};
  std::string text = "PT";
  if (parts.hours().count() > 0) text += fmt::format("{}H", parts.hours().count());
  if (parts.minutes().count() > 0) text += fmt::format("{}M", parts.minutes().count());
  if (parts.subseconds().count() > 0) {
    text += fmt::format("{}.{:06}", parts.seconds().count(), parts.subseconds().count());
    return text.substr(0, text.find_last_not_of('0') + 1) + 'S';
  }
  return parts.seconds().count() > 0 || text == "PT" ? fmt::format("{}{}S", text, parts.seconds().count()) : text;
}

std::string breakable(std::string_view text) {
  constexpr std::size_t longestWord = 14;
  if (text.find('"') != std::string_view::npos) return std::string{text};
  std::string words;
  while (!text.empty()) {
    const auto upTo = [&](const char* ends) {
      return text.substr(0, std::min(text.find_first_of(ends), text.size() - 1) + 1);
    };
    const bool fits = upTo(" ").size() <= longestWord;
    const std::string_view piece = upTo(fits ? " " : " .(");
    words += piece.size() > longestWord ? spaced(piece) : piece;
    text.remove_prefix(piece.size());
    if (!piece.ends_with(' ') && !text.empty()) words += ' ';
  }
  return words;
}

int widthOf(std::string_view text) {
  constexpr int slack = 12;  // for capitals, and fonts that run wider
  return text.empty() ? 0 : static_cast<int>(static_cast<double>(displayWidth(text)) * pixelsPerColumn) + slack;
}

int countLines(std::string_view text, int width) {
  const auto columns = static_cast<std::size_t>(width / pixelsPerColumn);
  std::size_t lines = text.empty() ? 0 : 1;
  std::size_t used = 0;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find_first_of(" \n"));
    const std::size_t length = std::max<std::size_t>(displayWidth(word), 1);
    if (used > 0 && used + length > columns) {
      ++lines;
      used = 0;
    }
    lines += (length - 1) / columns;
    used = text.substr(word.size()).starts_with('\n') ? columns : used + (length - 1) % columns + 2;
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return static_cast<int>(lines);
}

}  // namespace skald::compiler::bpmn
