#include "tools/cli/support/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

namespace skald::cli {
namespace {

// One long cell must not push all other rows off the screen.
constexpr std::size_t widestAlignedCell = 60;

/// Calls `visit(codePoint, bytes)`, with a negative code point for a byte that is not UTF-8.
void forEachCodePoint(std::string_view text, const auto& visit) {
  while (!text.empty()) {
    utf8proc_int32_t point = -1;
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
    const auto length = std::max<utf8proc_ssize_t>(utf8proc_iterate(bytes, std::ssize(text), &point), 1);
    visit(point, text.substr(0, length));
    text.remove_prefix(length);
  }
}

bool commandsTerminal(utf8proc_int32_t point) {
  const bool reordersOrBreaks = (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
  return reordersOrBreaks || utf8proc_category(point) == UTF8PROC_CATEGORY_CC;
}

std::size_t displayWidth(std::string_view text) {
  std::size_t width = 0;
  forEachCodePoint(printable(text), [&](auto point, auto /*bytes*/) { width += utf8proc_charwidth(point); });
  return width;
}

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

void printRow(const std::vector<Cell>& row, const std::vector<std::size_t>& widths, std::string_view indent) {
  std::string line{indent};
  std::size_t gap = 0;
  for (std::size_t column = 0; column < widths.size() && column < row.size(); ++column) {
    if (widths[column] == 0) continue;
    const Cell& cell = row[column];
    if (!cell.text.empty()) line.append(std::exchange(gap, 0), ' ').append(paint(cell.text, cell.tone));
    gap += widths[column] - std::min(widths[column], displayWidth(cell.text)) + 2;
  }
  fmt::print("{}\n", line);
}

}  // namespace

bool isTerminal(std::FILE* stream) { return ::isatty(::fileno(stream)) == 1; }

bool takesColour(std::FILE* stream) {
  static const bool wanted = environment("NO_COLOR").empty() && environment("TERM") != "dumb";
  return wanted && isTerminal(stream);
}

std::string printable(std::string_view text) {
  std::string safe;
  forEachCodePoint(text, [&](auto point, std::string_view bytes) {
    if (point < 0) {
      safe += "\uFFFD";
    } else if (commandsTerminal(point)) {
      safe += point == '\n' ? "\\n" : fmt::format("\\u{:04x}", point);
    } else {
      safe += bytes;
    }
  });
  return safe;
}

std::string paint(std::string_view text, Tone tone, std::FILE* stream) {
  static constexpr std::array attributes{"0", "1", "2", "32", "33", "1;31"};
  if (tone == Tone::Plain || !takesColour(stream)) return printable(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", attributes.at(static_cast<std::size_t>(tone)), printable(text));
}

Tone toneOf(std::string_view word) {
  if (word == "applied" || word == "succeeded") return Tone::Good;
  if (word == "rejected" || word == "failed" || word == "stuck" || word == "breached") return Tone::Bad;
  if (word == "deferred" || word == "compensating" || word == "paused") return Tone::Doubtful;
  return Tone::Plain;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void printDocument(std::string_view text) {
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    fmt::print("{}\n", printable(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

void printError(std::string_view message) {
  std::fflush(stdout);
  fmt::print(stderr, "{} {}\n", paint("error:", Tone::Bad, stderr), printable(message));
}

Columns::Columns(const std::vector<std::string>& headings) {
  for (const std::string& heading : headings) headings_.push_back({heading, Tone::Faint});
}

void Columns::add(std::vector<Cell> row) { rows_.push_back(std::move(row)); }

void Columns::print(std::string_view indent) const {
  std::vector<std::size_t> widths;
  for (const auto& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], std::min(displayWidth(row[column].text), widestAlignedCell));
    }
  }
  for (std::size_t column = 0; column < headings_.size() && column < widths.size(); ++column) {
    if (widths[column] != 0) widths[column] = std::max(widths[column], headings_[column].text.size());
  }
  if (!headings_.empty() && !empty()) printRow(headings_, widths, indent);
  for (const auto& row : rows_) printRow(row, widths, indent);
}

void Columns::printUnder(std::string_view title) const {
  if (empty()) return;
  fmt::print("\n{}\n", paint(title, Tone::Strong));
  print("  ");
}

}  // namespace skald::cli
