#include "compiler/table/check_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/diagnostics/wording.hpp"
#include "compiler/source/unicode.hpp"
#include "compiler/table/phrases.hpp"
#include "compiler/table/sections.hpp"
#include "compiler/table/spelling.hpp"

namespace skald::compiler::table {
namespace {

std::string quotedCell(std::string_view text) {
  constexpr std::size_t longest = 400;
  if (text.empty()) return "nothing";
  std::string line{text.substr(0, longest)};
  std::ranges::replace(line, '\n', ' ');
  return fmt::format("`{}{}`", printable(line), text.size() > longest ? "..." : "");
}

/// Compares one part of a saga's table with the sections that the file has for it.
class PartCheck {
 public:
  PartCheck(const Expected& saga, std::size_t part, Comparison& comparison)
      : saga_{saga.table->name},
        kind_{saga.table->isChoreography ? "choreography" : "saga"},
        listing_{saga.parts[part]},
        isTransitions_{part == 0},
        comparison_{comparison},
        rowSeen_(listing_.rows.size()),
        columnSeen_(listing_.headings.size()) {
    for (std::size_t row = 0; row < listing_.rows.size(); ++row) rowsByKey_[keyOf(listing_.rows[row])].push_back(row);
  }

  void add(const Section& section) {
    if (headerLine_ == 0) headerLine_ = section.header->line;
    const Places places = placeColumns(section);
    std::set<std::size_t> unheaded;
    for (const SavedRow* row : section.rows) {
      addRow(*row, places);
      for (const auto& [column, cell] : row->cells) {
        if (section.header->cells.contains(column) || !unheaded.insert(column).second) continue;
        report(cell.line, "", "",
               fmt::format("{} stands in column {}, which has no heading", quotedCell(cell.text), column + 1));
      }
    }
  }

  void finish() {
    for (std::size_t column = 0; column < columnSeen_.size(); ++column) {
      const std::string& heading = listing_.headings[column];
      if (!columnSeen_[column]) report(headerLine_, "", heading, fmt::format("the table has no column `{}`", heading));
    }
    for (std::size_t row = 0; row < rowSeen_.size(); ++row) {
      const std::string name = nameOf(listing_.rows[row]);
      if (!rowSeen_[row]) report(0, name, "", fmt::format("the table has no row for `{}`", name));
    }
  }

 private:
  /// For each of the listing's columns, where the file has it.
  using Places = std::vector<std::optional<std::size_t>>;
  using Texts = std::vector<std::string>;

  void report(std::uint32_t line, const std::string& row, const std::string& column, const std::string& text) {
    const std::string subject = isTransitions_ ? saga_ : fmt::format("{}, {}", saga_, listing_.title);
    comparison_.differences.push_back({line, saga_, row, column, fmt::format("{}: {}", subject, text)});
  }

  [[nodiscard]] std::string nameOf(const Texts& row) const {
    return joinParts({row.begin(), row.begin() + static_cast<std::ptrdiff_t>(listing_.keyColumns)}, " / ");
  }
  [[nodiscard]] static std::string keyOf(const Texts& row) { return foldedName(row.front()); }

  Places placeColumns(const Section& section) {
    Places places(listing_.headings.size());
    std::map<std::size_t, SavedCell> left = section.header->cells;
    if (section.sagaColumn) left.erase(*section.sagaColumn);
    // The closest spelling wins, as two headings may differ only in letter case.
    const auto place = [&](const auto& spell) {
      std::multimap<std::string, std::size_t> wanted;
      for (std::size_t column = 0; column < places.size(); ++column) {
        if (!places[column]) wanted.emplace(spell(listing_.headings[column]), column);
      }
      std::erase_if(left, [&](const auto& cell) {
        const std::string spelling = spell(cell.second.text);
        const auto found = wanted.lower_bound(spelling);
        if (found == wanted.end() || found->first != spelling) return false;
        places[found->second] = cell.first;
        columnSeen_[found->second] = true;
        wanted.erase(found);
        return true;
      });
    };
    if (!left.empty() && left.begin()->second.text == "state") left.begin()->second.text = "State";
    place([](const std::string& text) { return text; });
    place(foldedName);
    place(usualHeading);
    for (const auto& [column, cell] : left) {
      const bool repeated = std::ranges::count(listing_.headings, foldedName(cell.text), foldedName) > 0;
      report(cell.line, "", cell.text,
             fmt::format("the table has {} column {}{}", repeated ? "a second" : "an extra", quotedCell(cell.text),
                         repeated ? "" : fmt::format(", which the {} does not know", kind_)));
    }
    return places;
  }

  /// Of the rows about the same thing that are still free, the one that agrees best.
  [[nodiscard]] std::optional<std::size_t> partnerOf(const Texts& saved, const std::vector<std::size_t>& rows) const {
    std::optional<std::size_t> best;
    std::size_t bestScore = 0;
    for (const std::size_t row : rows) {
      if (rowSeen_[row]) continue;
      if (rows.size() == 1 || saved == listing_.rows[row]) return row;
      std::size_t score = saved.front() == listing_.rows[row].front() ? 2 * saved.size() : 1;
      for (std::size_t column = 1; column < saved.size(); ++column) {
        if (saysTheSame(saved[column], listing_.rows[row][column])) score += column < listing_.keyColumns ? 2 : 1;
      }
      if (score > bestScore) best = row;
      bestScore = std::max(bestScore, score);
    }
    return best;
  }

  void addRow(const SavedRow& row, const Places& places) {
    Texts saved(places.size());
    std::vector<std::uint32_t> lines(places.size(), row.line);
    for (std::size_t column = 0; column < places.size(); ++column) {
      const auto cell = places[column] ? row.cells.find(*places[column]) : row.cells.end();
      if (cell == row.cells.end()) continue;
      saved[column] = cell->second.text;
      lines[column] = cell->second.line;
    }
    const auto known = rowsByKey_.find(keyOf(saved));
    const auto partner = known == rowsByKey_.end() ? std::nullopt : partnerOf(saved, known->second);
    if (!partner) return reportExtra(row.line, nameOf(saved), known != rowsByKey_.end());
    rowSeen_[*partner] = true;
    const Texts& expected = listing_.rows[*partner];
    for (std::size_t column = 1; column < places.size(); ++column) {
      if (!places[column]) continue;
      ++comparison_.cells;
      if (saysTheSame(saved[column], expected[column])) continue;
      const std::string& heading = listing_.headings[column];
      report(lines[column], nameOf(expected), heading,
             fmt::format("{} `{}`, column `{}`: the table says {}, but the {} has {}", isTransitions_ ? "state" : "row",
                         nameOf(expected), heading, quotedCell(saved[column]), kind_, quotedCell(expected[column])));
    }
  }

  void reportExtra(std::uint32_t line, const std::string& name, bool isKnown) {
    if (name.empty())
      return report(line, "", "", fmt::format("this row has nothing under `{}`", listing_.headings.front()));
    if (isKnown && isTransitions_)
      return report(line, name, "", fmt::format("the table has a second row for {}", quotedCell(name)));
    report(line, name, "",
           fmt::format("the table has an extra row {}, which the {} does not have", quotedCell(name), kind_));
  }

  const std::string& saga_;
  std::string_view kind_;
  const Listing& listing_;
  bool isTransitions_;
  Comparison& comparison_;
  std::map<std::string, std::vector<std::size_t>> rowsByKey_;
  std::vector<bool> rowSeen_;
  std::vector<bool> columnSeen_;
  std::uint32_t headerLine_ = 0;
};

void checkLabels(const std::vector<Section>& sections, Comparison& comparison) {
  std::set<std::string> reported;
  for (const Section& section : sections) {
    if ((section.saga != nullptr && !section.otherVersion) || !reported.insert(section.label).second) continue;
    const std::string found =
        section.saga != nullptr ? "the saga is " + titleOf(*section.saga->table) : "there is no such saga";
    comparison.differences.push_back({section.labelLine,
                                      section.saga != nullptr ? section.saga->table->name : section.label, "", "",
                                      fmt::format("the table is about {}, but {}", quotedCell(section.label), found)});
  }
}

void checkSaga(const Expected& saga, const std::vector<const Section*>& sections, Comparison& comparison) {
  comparison.sagas.push_back(titleOf(*saga.table));
  for (std::size_t part = 0; part < saga.parts.size(); ++part) {
    if (saga.parts[part].headings.empty()) continue;
    PartCheck check{saga, part, comparison};
    bool present = false;
    for (const Section* section : sections) {
      if (section->part != part) continue;
      check.add(*section);
      present = true;
    }
    if (present) check.finish();
    if (present || part != 0) continue;
    comparison.differences.push_back(
        {0, saga.table->name, "", "",
         saga.table->name + ": the table of transitions is missing, or its header has no cell `State`"});
  }
}

Problem aboutNoSaga(std::span<const TransitionTable> tables, const std::vector<Section>& sections) {
  std::vector<std::string> titles;
  for (const TransitionTable& table : tables) titles.push_back(fmt::format("`{}`", titleOf(table)));
  if (!sections.empty()) {
    return badTable(
        fmt::format("the table is about {}, not about {}", quotedCell(sections.front().label), listOf(titles, "or")));
  }
  const auto* header =
      tables.front().isChoreography ? "the cells `Service` and `On`" : "a cell `State` and the names of the messages";
  return badTable(
      fmt::format("no table of {} was found: its header needs {}, and rows below it", listOf(titles, "or"), header));
}

}  // namespace

Result<Comparison> checkTable(std::span<const TransitionTable> tables, std::string_view saved) {
  if (tables.empty()) return badTable("there is no saga to compare the table with");
  if (saved.size() > maxTableBytes)
    return badTable(fmt::format("the file is larger than {} MiB", maxTableBytes >> 20U));
  std::vector<Expected> sagas;
  for (const TransitionTable& table : tables) sagas.push_back({&table, partsOf(table)});
  const auto aSaga = std::ranges::find(sagas, false, [](const Expected& one) { return one.table->isChoreography; });
  const std::size_t sagaParts = aSaga == sagas.end() ? 1 : aSaga->parts.size();
  for (Expected& one : sagas) {
    if (one.table->isChoreography) one.parts.insert(one.parts.begin(), sagaParts, Listing{});
  }
  const SectionFinder finder{sagas};
  Result<Sheet> sheet = readSheet(saved, [&](const std::string& text) { return finder.isKnown(text); });
  if (!sheet) return sheet.problem();

  finder.dropNotes(*sheet);
  const std::vector<Section> sections = finder.find(*sheet);
  std::map<const Expected*, std::vector<const Section*>> bySaga;
  for (const Section& section : sections) {
    if (section.saga != nullptr) bySaga[section.saga].push_back(&section);
  }
  if (bySaga.empty()) return aboutNoSaga(tables, sections);
  Comparison comparison;
  checkLabels(sections, comparison);
  for (const auto& [saga, own] : bySaga) checkSaga(*saga, own, comparison);
  return comparison;
}

std::string renderComparison(const Comparison& comparison, std::string_view path) {
  const std::string file = printable(path);
  std::string text;
  for (const Difference& difference : comparison.differences) {
    text += fmt::format("{}{}: {}\n", file, difference.line == 0 ? "" : fmt::format(":{}", difference.line),
                        difference.message);
  }
  const std::string sagas = listOf(comparison.sagas, "and");
  const std::size_t count = comparison.differences.size();
  if (count == 0) return fmt::format("{} matches {} ({} cells)\n", file, sagas, comparison.cells);
  return text + fmt::format("{} difference{} between {} and {}\n", count, count == 1 ? "" : "s", file, sagas);
}

}  // namespace skald::compiler::table
