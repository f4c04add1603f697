#include "compiler/table/render_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <nlohmann/json.hpp>

#include "compiler/table/spelling.hpp"

namespace skald::compiler::table {
namespace {

bool isLetterOrDigit(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0; }

/// Escapes only what could be markup where it stands, so that the source of the page stays readable.
std::string markdownText(std::string_view text) {
  std::string escaped;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const char before = index == 0 ? ' ' : text[index - 1];
    const char byte = text[index];
    const char after = index + 1 == text.size() ? ' ' : text[index + 1];
    const bool isMarkup = std::string_view{"\\`[]|~$"}.find(byte) != std::string_view::npos ||
                          (byte == '*' && (before != ' ' || after != ' ')) ||
                          (byte == '_' && !(isLetterOrDigit(before) && isLetterOrDigit(after))) ||
                          (byte == '<' && after != ' ' && after != '=') ||
                          (byte == '&' && (isLetterOrDigit(after) || after == '#'));
    if (isMarkup) escaped += '\\';
    escaped += byte;
  }
  return escaped;
}

std::string markdownRow(const std::vector<std::string>& cells) {
  std::string line = "|";
  for (const std::string& cell : cells) line += cell.empty() ? " |" : fmt::format(" {} |", markdownText(cell));
  return line + '\n';
}

std::string renderMarkdown(std::span<const TransitionTable> tables) {
  std::string page;
  for (const TransitionTable& table : tables) {
    page += fmt::format("{}# {}\n", page.empty() ? "" : "\n", markdownText(titleOf(table)));
    for (const Listing& part : partsOf(table)) {
      if (part.rows.empty()) continue;
      page += fmt::format("\n## {}\n\n{}", part.title, markdownRow(part.headings));
      page += markdownRow(std::vector<std::string>(part.headings.size(), "---"));
      for (const auto& row : part.rows) page += markdownRow(row);
    }
  }
  return page;
}

/// Whether a spreadsheet would read the text as a formula, number, date or truth value.
bool changesInSpreadsheet(std::string_view text) {
  if (text.empty()) return false;
  if (std::string_view{"=+-@'.0123456789 "}.find(text.front()) != std::string_view::npos) return true;
  const std::string name = foldedName(text);
  if (name == "true" || name == "false") return true;
  const std::size_t digits = name.find_first_of("0123456789");
  if (digits < 3 || digits == std::string::npos || name.find_first_not_of("0123456789", digits) != std::string::npos)
    return false;
  constexpr std::array<std::string_view, 12> months{"january",   "february", "march",    "april",
                                                    "may",       "june",     "july",     "august",
                                                    "september", "october",  "november", "december"};
  return std::ranges::any_of(months, [&](std::string_view month) { return month.starts_with(name.substr(0, digits)); });
}

/// Each row names its saga and all rows are equally wide, so the sheet can be sorted and filtered.
std::string renderCsv(std::span<const TransitionTable> tables) {
  std::size_t width = 0;
  for (const TransitionTable& table : tables) {
    width = std::max(width, table.columns.size() + 1);
    for (const Listing& listing : table.listings) width = std::max(width, listing.headings.size());
  }
  std::string sheet;
  const auto addRow = [&](const std::string& first, const std::vector<std::string>& cells) {
    sheet += csvText(first);
    for (const std::string& cell : cells) sheet += ',' + csvText(cell);
    sheet.append(width - cells.size(), ',') += '\n';
  };
  for (const TransitionTable& table : tables) {
    for (const Listing& part : partsOf(table)) {
      if (part.rows.empty()) continue;
      if (!sheet.empty()) addRow("", {});
      addRow(table.isChoreography ? "Choreography" : "Saga", part.headings);
      for (const auto& row : part.rows) addRow(table.isChoreography ? table.name : titleOf(table), row);
    }
  }
  return sheet;
}

/// `Rollback order` becomes `rollbackOrder`.
std::string memberName(std::string_view heading) {
  std::string name;
  bool startsWord = false;
  for (const char byte : heading) {
    const auto letter = static_cast<unsigned char>(byte);
    if (byte != ' ') name += static_cast<char>(startsWord ? std::toupper(letter) : std::tolower(letter));
    startsWord = byte == ' ';
  }
  return name;
}

nlohmann::ordered_json jsonOf(const TransitionTable& table) {
  using Json = nlohmann::ordered_json;
  constexpr std::array kinds{"entry", "event", "command", "reply", "fault", "done", "settled", "when", "timeout"};
  Json saga{{"saga", table.name}, {"version", table.version}, {"columns", Json::array()}};
  for (const Column& column : table.columns) {
    saga["columns"].push_back({{"name", column.name}, {"kind", kinds.at(static_cast<std::size_t>(column.kind))}});
  }
  if (table.isChoreography) saga = {{"choreography", table.name}};
  bool isTransitions = !table.isChoreography;
  for (const Listing& part : partsOf(table)) {
    Json rows = Json::array();
    for (const auto& row : part.rows) {
      Json::object_t members;
      for (std::size_t index = 0; index < row.size(); ++index) {
        const std::string& heading = part.headings[index];
        // Appending to the underlying vector skips a search through all earlier members.
        members.emplace_back(isTransitions && index > 0 ? heading : memberName(heading), row[index]);
      }
      rows.emplace_back(std::move(members));
    }
    saga[memberName(part.title)] = std::move(rows);
    isTransitions = false;
  }
  return saga;
}

}  // namespace

std::string csvText(const std::string& text) {
  std::string cell = changesInSpreadsheet(text) ? "'" + text : text;
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char byte : cell) quoted.append(byte == '"' ? 2 : 1, byte);
  return quoted + '"';
}

std::string tableJson(const TransitionTable& table) { return jsonOf(table).dump(); }

std::string renderTables(std::span<const TransitionTable> tables, Format format) {
  if (format == Format::Markdown) return renderMarkdown(tables);
  if (format == Format::Csv) return renderCsv(tables);
  nlohmann::ordered_json document{{"sagas", nlohmann::ordered_json::array()}};
  for (const TransitionTable& table : tables) {
    document[table.isChoreography ? "choreographies" : "sagas"].push_back(jsonOf(table));
  }
  return document.dump(2) + '\n';
}

}  // namespace skald::compiler::table
