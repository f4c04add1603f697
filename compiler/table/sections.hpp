#pragma once

#include <optional>
#include <set>
#include <span>

#include "compiler/table/sheet.hpp"
#include "compiler/table/transition_table.hpp"

namespace skald::compiler::table {

/// One saga's table as it should be.
struct Expected {
  const TransitionTable* table = nullptr;
  std::vector<Listing> parts;  ///< As from `partsOf`. A choreography's follow blanks for those of a saga.
};

/// The saved rows of one saga under one header.
struct Section {
  const Expected* saga = nullptr;  ///< Unset if the sources have no saga of that name.
  std::string label;               ///< What the file calls the saga; empty if it does not say.
  std::uint32_t labelLine = 0;
  bool otherVersion = false;  ///< The label gives a version that the saga does not have.
  std::size_t part = 0;
  const SavedRow* header = nullptr;
  std::optional<std::size_t> sagaColumn;
  std::vector<const SavedRow*> rows;
};

/// Finds the tables in a sheet and the sagas that they are about.
class SectionFinder {
 public:
  explicit SectionFinder(std::span<const Expected> sagas);

  /// Whether the text is the name of a state or a heading.
  [[nodiscard]] bool isKnown(const std::string& text) const;
  /// Takes out the columns that hold people's notes.
  void dropNotes(Sheet& sheet) const;
  [[nodiscard]] std::vector<Section> find(const Sheet& sheet) const;

 private:
  [[nodiscard]] bool isHeading(const std::string& text) const;
  [[nodiscard]] std::optional<std::size_t> partHeadedBy(const SavedRow& row) const;
  [[nodiscard]] std::optional<Section> sagaNamedIn(const SavedCell& cell) const;
  [[nodiscard]] const Expected* likeliestSaga(const Section& section) const;

  std::span<const Expected> sagas_;
  std::vector<std::set<std::string>> headings_;  ///< Folded, of each part.
  std::vector<std::string> firstHeadings_;
  std::set<std::string> states_;
  std::multimap<std::string, const Expected*> byName_;
};

/// `text` folded, with the other words that people use for a heading replaced by ours.
[[nodiscard]] std::string usualHeading(const std::string& text);

}  // namespace skald::compiler::table
