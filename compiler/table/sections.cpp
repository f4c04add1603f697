#include "compiler/table/sections.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "compiler/table/spelling.hpp"

namespace skald::compiler::table {
namespace {

std::vector<std::string> foldedWords(std::string_view text) {
  std::vector<std::string> words(1);
  for (const char byte : text) {
    if ((byte & 0x80) != 0 || byte == '_' || std::isalnum(byte) != 0) {
      words.back() += byte;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  for (std::string& word : words) word = foldedName(word);
  std::erase(words, "");
  return words;
}

/// The digits of `version 2` or `v2`.
std::string versionIn(const std::vector<std::string>& words) {
  const auto isNumber = [](std::string_view word) {
    return !word.empty() && word.find_first_not_of("0123456789") == std::string_view::npos;
  };
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    if (word.front() == 'v' && isNumber(word.substr(1))) return word.substr(1);
    if (index > 0 && words[index - 1] == "version" && isNumber(word)) return word;
  }
  return {};
}

std::optional<std::size_t> columnHeaded(const SavedRow& header, std::string_view heading) {
  for (const auto& [column, cell] : header.cells) {
    if (foldedName(cell.text) == heading) return column;
  }
  return std::nullopt;
}

/// A title or a footnote, and not the row of a state.
bool isRemark(const SavedRow& row) {
  return row.kind == SavedRow::Kind::Prose ||
         (row.kind == SavedRow::Kind::Any && row.cells.size() == 1 &&
          row.cells.begin()->second.text.find_first_of(" =#") != std::string::npos);
}

}  // namespace

std::string usualHeading(const std::string& text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 13> others{{{"states", "state"},
                                                                                  {"currentstate", "state"},
                                                                                  {"fromstate", "state"},
                                                                                  {"entry", "onentry"},
                                                                                  {"fault", "onfault"},
                                                                                  {"done", "ondone"},
                                                                                  {"settled", "onsettled"},
                                                                                  {"when", "oncondition"},
                                                                                  {"timeout", "ontimeout"},
                                                                                  {"note", "notes"},
                                                                                  {"comment", "notes"},
                                                                                  {"comments", "notes"},
                                                                                  {"remarks", "notes"}}};
  const std::string folded = foldedName(text);
  const auto* other = std::ranges::find(others, folded, &decltype(others)::value_type::first);
  return other == others.end() ? folded : std::string{other->second};
}

SectionFinder::SectionFinder(std::span<const Expected> sagas) : sagas_{sagas} {
  for (const Expected& saga : sagas) {
    byName_.emplace(foldedName(saga.table->name), &saga);
    for (const Row& row : saga.table->rows) states_.insert(foldedName(row.name));
    headings_.resize(std::max(headings_.size(), saga.parts.size()));
    firstHeadings_.resize(headings_.size());
    for (std::size_t part = 0; part < saga.parts.size(); ++part) {
      for (const std::string& heading : saga.parts[part].headings) headings_[part].insert(usualHeading(heading));
      if (!saga.parts[part].headings.empty()) firstHeadings_[part] = foldedName(saga.parts[part].headings.front());
    }
  }
}

bool SectionFinder::isKnown(const std::string& text) const {
  return states_.contains(foldedName(text)) || isHeading(text);
}

bool SectionFinder::isHeading(const std::string& text) const {
  const std::string heading = usualHeading(text);
  return std::ranges::any_of(headings_, [&](const auto& headings) { return headings.contains(heading); });
}

/// A header has the heading of its part's first column, and at least one more of that part.
std::optional<std::size_t> SectionFinder::partHeadedBy(const SavedRow& row) const {
  if (row.kind == SavedRow::Kind::Prose || row.kind == SavedRow::Kind::Body) return std::nullopt;
  std::set<std::string> texts;
  for (const auto& [column, cell] : row.cells) texts.insert(usualHeading(cell.text));
  std::optional<std::size_t> best;
  std::ptrdiff_t most = 1;
  for (std::size_t part = 0; part < headings_.size(); ++part) {
    if (!texts.contains(firstHeadings_[part])) continue;
    const auto count =
        std::ranges::count_if(texts, [&](const std::string& text) { return headings_[part].contains(text); });
    if (count > most) best = part;
    most = std::max(most, count);
  }
  return best;
}

void SectionFinder::dropNotes(Sheet& sheet) const {
  std::set<std::size_t> notes;
  for (SavedRow& row : sheet.rows) {
    // A spreadsheet's column runs on through the lists below, unless one of them is wide enough to need it.
    if (row.kind == SavedRow::Kind::Header || partHeadedBy(row)) {
      std::erase_if(notes, [&](std::size_t column) {
        return row.kind == SavedRow::Kind::Header || (row.cells.contains(column) && isHeading(row.cells[column].text));
      });
      for (const auto& [column, cell] : row.cells) {
        if (usualHeading(cell.text) == "notes" && !isHeading(cell.text)) notes.insert(column);
      }
    }
    if (row.kind == SavedRow::Kind::Prose) continue;
    std::erase_if(row.cells, [&](const auto& cell) { return notes.contains(cell.first); });
  }
  std::erase_if(sheet.rows, [](const SavedRow& row) { return row.cells.empty(); });
}

std::optional<Section> SectionFinder::sagaNamedIn(const SavedCell& cell) const {
  const std::vector<std::string> words = foldedWords(cell.text);
  const std::string version = versionIn(words);
  for (const std::string& word : words) {
    Section named{nullptr, cell.text, cell.line, !version.empty()};
    for (auto [next, end] = byName_.equal_range(word); next != end; ++next) {
      const std::uint32_t own = next->second->table->version;
      if (std::to_string(own) == version) return Section{next->second, cell.text, cell.line};
      if (named.saga == nullptr || own > named.saga->table->version) named.saga = next->second;
    }
    if (named.saga != nullptr) return named;
  }
  // `Name version 2` is the title of some other saga.
  if (words.size() == 3 && !version.empty()) return Section{nullptr, cell.text, cell.line};
  return std::nullopt;
}

const Expected* SectionFinder::likeliestSaga(const Section& section) const {
  std::set<std::string> texts;
  for (const SavedRow* row : section.rows) {
    for (const auto& [column, cell] : row->cells) texts.insert(foldedName(cell.text));
  }
  return &*std::ranges::max_element(sagas_, {}, [&](const Expected& saga) {
    const auto shared =
        std::ranges::count_if(saga.table->rows, [&](const Row& row) { return texts.contains(foldedName(row.name)); });
    const bool hasPart = section.part < saga.parts.size() && !saga.parts[section.part].headings.empty();
    return std::tuple{hasPart, shared, saga.table->version};
  });
}

std::vector<Section> SectionFinder::find(const Sheet& sheet) const {
  std::vector<Section> sections;
  Section titled;
  std::optional<std::size_t> current;
  std::map<std::string, std::size_t> byLabel;  ///< Under the current header.
  for (const SavedRow& row : sheet.rows) {
    if (const auto part = partHeadedBy(row)) {
      current = sections.size();
      byLabel.clear();
      Section& section = sections.emplace_back(titled);
      section.part = *part;
      section.header = &row;
      if (row.kind == SavedRow::Kind::Any) section.sagaColumn = columnHeaded(row, "saga");
      if (row.kind == SavedRow::Kind::Any && !section.sagaColumn)
        section.sagaColumn = columnHeaded(row, "choreography");
    } else if (row.kind == SavedRow::Kind::Header) {
      current.reset();
    } else if (isRemark(row) || (!current && row.kind == SavedRow::Kind::Any)) {
      const SavedCell& cell = row.cells.begin()->second;
      // A sentence or a part's title may well use a word that names a saga.
      const auto named = sagaNamedIn(cell);
      const std::vector<std::string> words = foldedWords(cell.text);
      if (named &&
          (titled.label.empty() || !versionIn(words).empty() || words.size() == 1 || words[0] == "choreography"))
        titled = *named;
    } else if (current) {
      const auto column = sections[*current].sagaColumn;
      const auto label = column ? row.cells.find(*column) : row.cells.end();
      if (label != row.cells.end()) {
        const auto [place, isNew] = byLabel.try_emplace(foldedName(label->second.text), sections.size());
        if (isNew) {
          Section section =
              sagaNamedIn(label->second).value_or(Section{nullptr, label->second.text, label->second.line});
          section.part = sections[*current].part;
          section.header = sections[*current].header;
          section.sagaColumn = column;
          sections.push_back(std::move(section));
        }
        current = place->second;
      }
      sections[*current].rows.push_back(&row);
    }
  }

  std::erase_if(sections, [](const Section& section) { return section.rows.empty() && section.sagaColumn; });
  const Expected* latest = sagas_.size() == 1 ? sagas_.data() : nullptr;
  for (Section& section : sections) {
    if (section.label.empty()) section.saga = section.part == 0 || latest == nullptr ? likeliestSaga(section) : latest;
    if (section.saga != nullptr) latest = section.saga;
  }
  return sections;
}

}  // namespace skald::compiler::table
