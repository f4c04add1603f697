#include "compiler/table/sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <utility>

#include "compiler/source/unicode.hpp"
#include "compiler/table/spelling.hpp"

namespace skald::compiler::table {
namespace {

constexpr std::size_t bytesSampled = std::size_t{1} << 18U;
constexpr std::size_t nowhere = std::string_view::npos;

std::string withPlainLineEnds(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (text[index] != '\r') plain += text[index];
    if (text[index] == '\r' && !text.substr(index + 1, 2).starts_with('\n') && text.substr(index + 1, 2) != "\r\n")
      plain += '\n';
  }
  return plain;
}

/// Reads values between separators, quoted as in RFC 4180.
class SeparatedValues {
 public:
  SeparatedValues(std::string_view text, char separator) : rest_{text}, ends_{separator, '\n'} {}

  Sheet read() {
    Sheet sheet;
    while (!rest_.empty()) {
      sheet.startRow(SavedRow::Kind::Any, line_);
      for (std::size_t column = 0;; ++column) {
        const std::uint32_t line = line_;
        sheet.addCell(column, takeValue(), line);
        const bool endsRow = rest_.empty() || rest_.front() == '\n';
        take(1);
        if (endsRow) break;
      }
    }
    return sheet;
  }

  std::optional<std::uint32_t> unclosedQuote;  ///< Its line.

 private:
  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    line_ += static_cast<std::uint32_t>(std::ranges::count(taken, '\n'));
    return taken;
  }

  std::string takeValue() {
    take(rest_.find_first_not_of(' '));
    std::string value;
    const std::uint32_t line = line_;
    for (bool first = true; rest_.starts_with('"'); first = false) {
      if (!first) value += '"';
      take(1);
      value += take(rest_.find('"'));
      if (take(1).empty()) unclosedQuote = line;
    }
    return value.append(take(rest_.find_first_of(ends_)));
  }

  std::string_view rest_;
  std::string ends_;
  std::uint32_t line_ = 1;
};

Result<Sheet> readSeparated(std::string_view text, const std::function<bool(const std::string&)>& isKnown) {
  const auto knownCells = [&](char separator) {
    std::size_t count = 0;
    for (const SavedRow& row : SeparatedValues{text.substr(0, bytesSampled), separator}.read().rows) {
      for (const auto& [column, cell] : row.cells) count += isKnown(cell.text) ? 1 : 0;
    }
    return count;
  };
  constexpr std::array separators{',', ';', '\t', '|'};
  std::array<std::size_t, separators.size()> counts{};
  std::ranges::transform(separators, counts.begin(), knownCells);
  SeparatedValues values{text,
                         separators.at(static_cast<std::size_t>(std::ranges::max_element(counts) - counts.begin()))};
  Sheet sheet = values.read();
  if (values.unclosedQuote)
    return badTable(fmt::format("the quote that opens on line {} is never closed", *values.unclosedQuote));
  return sheet;
}

std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

bool isRuleLine(std::string_view line) {
  return line.find('|') != nowhere && line.find('-') != nowhere && line.find_first_not_of("|-: \t") == nowhere;
}

bool hasRuleLine(std::string_view text) {
  while (!text.empty()) {
    if (isRuleLine(takeLine(text))) return true;
  }
  return false;
}

/// The cells of a line, without escapes, code marks and emphasis.
std::vector<std::string> markdownCells(std::string_view line) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 11> markup{{{"`", ""},
                                                                                  {"**", ""},
                                                                                  {"<br>", " "},
                                                                                  {"<br/>", " "},
                                                                                  {"<br />", " "},
                                                                                  {"&lt;", "<"},
                                                                                  {"&gt;", ">"},
                                                                                  {"&amp;", "&"},
                                                                                  {"&quot;", "\""},
                                                                                  {"&nbsp;", " "},
                                                                                  {"&rarr;", "->"}}};
  std::vector<std::string> cells(1);
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  if (line.starts_with('|')) line.remove_prefix(1);
  while (!line.empty()) {
    const auto* mark = std::ranges::find_if(markup, [&](const auto& one) { return line.starts_with(one.first); });
    const bool escaped = line.size() > 1 && line[0] == '\\' && std::ispunct(static_cast<unsigned char>(line[1])) != 0;
    if (mark != markup.end()) {
      cells.back() += mark->second;
    } else if (line.front() != '|') {
      cells.back() += line[escaped ? 1 : 0];
    } else if (cells.emplace_back(); cells.size() > maxSavedCells) {
      break;
    }
    line.remove_prefix(mark != markup.end() ? mark->first.size() : escaped ? 2 : 1);
  }
  for (std::string& cell : cells) {
    cell = trimmedCell(cell);
    if (cell.size() > 2 && cell.front() == cell.back() && (cell.front() == '*' || cell.front() == '_'))
      cell = cell.substr(1, cell.size() - 2);
  }
  return cells;
}

Sheet readMarkdown(std::string_view text) {
  Sheet sheet;
  bool inTable = false;
  for (std::uint32_t number = 1; !text.empty(); ++number) {
    const std::string_view line = takeLine(text);
    if (isRuleLine(line) || line.find_first_not_of(" \t") == nowhere) continue;
    // Some tools put a blank line after every line, so only text ends a table.
    std::string_view ahead = text.substr(std::min(text.find_first_not_of(" \t\n"), text.size()));
    const bool isHeader = isRuleLine(takeLine(ahead));
    inTable = isHeader || (inTable && line.find('|') != nowhere);
    sheet.startRow(isHeader ? SavedRow::Kind::Header : inTable ? SavedRow::Kind::Body : SavedRow::Kind::Prose, number);
    const std::vector<std::string> cells = markdownCells(line);
    for (std::size_t column = 0; column < cells.size(); ++column) sheet.addCell(column, cells[column], number);
  }
  return sheet;
}

/// A table that was copied out of a chat or a wiki may still have the fences of its code block.
std::string withoutFences(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const std::string_view line = takeLine(text);
    plain.append(line.starts_with("```") ? "" : line) += '\n';
  }
  return plain;
}

bool startsLikeJson(std::string_view text) {
  while (!text.empty()) {
    const std::string line = trimmedCell(takeLine(text));
    if (!line.empty() && !line.starts_with("//")) return line.front() == '{' || line.front() == '[';
  }
  return false;
}

Result<Sheet> readText(const std::string& text, const std::function<bool(const std::string&)>& isKnown) {
  if (text.find_first_not_of(" \t\n") == nowhere) return badTable("the file is empty");
  if (hasRuleLine(text)) return readMarkdown(text);
  return startsLikeJson(text) ? readJsonSheet(text) : readSeparated(text, isKnown);
}

}  // namespace

void Sheet::startRow(SavedRow::Kind kind, std::uint32_t line) {
  next_ = {kind, line};
  started_ = false;
}

void Sheet::addCell(std::size_t column, std::string_view text, std::uint32_t line) {
  std::string trimmed = trimmedCell(text);
  if (trimmed.empty()) return;
  if (++cells_ > maxSavedCells) throw Refused{badTable(fmt::format("the file has more than {} cells", maxSavedCells))};
  if (!std::exchange(started_, true)) rows.push_back(next_);
  rows.back().cells[column] = {std::move(trimmed), line};
}

Result<Sheet> readSheet(std::string_view bytes, const std::function<bool(const std::string&)>& isKnown) {
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xD0\xCF\x11\xE0")) {
    return badTable("this is a workbook; save the sheet as \"CSV UTF-8\" and check that file");
  }
  const DecodedText decoded = decodeText(bytes);
  const std::string text = withPlainLineEnds(decoded.text);
  if (decoded.problem) {
    return badTable(
        fmt::format("line {}: {}; if the file is in another encoding, such as Windows-1252, save it as UTF-8",
                    std::ranges::count(text, '\n') + 1, *decoded.problem));
  }
  try {
    return readText(withoutFences(text), isKnown);
  } catch (const Refused& refusal) {
    return refusal.problem;
  }
}

}  // namespace skald::compiler::table
