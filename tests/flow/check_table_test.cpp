#include "compiler/table/check_table.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "compiler/table/render_table.hpp"
#include "tests/flow/support.hpp"
#include "tests/support/seeds.hpp"

namespace skald::compiler::testing {
namespace {

using table::Format;

constexpr std::array allFormats{Format::Markdown, Format::Csv, Format::Json};

const Documented& booking() {
  static const Documented documented{"booking"};
  return documented;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  REQUIRE(text.find(from) != std::string::npos);
  for (std::size_t place = 0; (place = text.find(from, place)) != std::string::npos; place += to.size()) {
    text.replace(place, from.size(), to);
  }
  return text;
}

/// The differences with their lines, or the problem.
std::string verdictOn(std::string_view saved, const Documented& documented = booking()) {
  const Result<table::Comparison> comparison = table::checkTable(documented.tables, saved);
  if (!comparison) return comparison.problem().message;
  CHECK((comparison->cells > 0 || !comparison->differences.empty()));
  std::string text;
  for (const auto& difference : comparison->differences)
    text += std::to_string(difference.line) + ": " + difference.message + "\n";
  return text;
}

std::string savedAs(Format format) { return table::renderTables(booking().tables, format); }

/// The transitions alone, as a spreadsheet would save them.
std::string sheetOf(const table::Listing& listing, char separator) {
  std::string text;
  const auto addRow = [&](const std::vector<std::string>& cells) {
    for (const std::string& cell : cells) text += '"' + cell + '"' + separator;
    text += "\r\n";
  };
  addRow(listing.headings);
  std::ranges::for_each(listing.rows, addRow);
  return text;
}

table::Listing transitions() { return table::partsOf(booking().tables.front()).front(); }

}  // namespace

TEST_CASE("a table matches its saga in each format") {
  const Documented odd{"odd_names"};
  for (const Format format : allFormats) {
    CHECK(verdictOn(savedAs(format)) == "");
    CHECK(verdictOn(table::renderTables(odd.tables, format), odd) == "");
    CHECK(verdictOn(table::renderTables(std::span{odd.tables}.last(1), format), odd) == "");
  }
}

TEST_CASE("any one changed cell is named, and nothing else") {
  skald::testing::forSeeds(30, [](std::mt19937_64& random) {
    table::TransitionTable edited = booking().tables.front();
    table::Row& row = edited.rows[random() % edited.rows.size()];
    const std::size_t column = random() % edited.columns.size();
    std::string& text = row.cells[column].text;
    text = text.empty() || random() % 2 == 0 ? "goto Elsewhere" : "";
    const std::string saved = table::renderTables({&edited, 1}, allFormats.at(random() % allFormats.size()));
    const auto differences = table::checkTable(booking().tables, saved).value().differences;
    REQUIRE(differences.size() == 1);
    CHECK(differences[0].row == row.name);
    CHECK(differences[0].column == edited.columns[column].name);
    const SourceFile file{"saved", saved};
    CHECK(file.line(differences[0].line).find(text.empty() ? "" : "Elsewhere") != std::string_view::npos);
  });
}

TEST_CASE("a difference gives the line, the state, the message and both sides") {
  CHECK(verdictOn(replaced(savedAs(Format::Csv), "goto Confirmed", "goto Failed")) ==
        "6: Booking: state `Paying`, column `Charged`: the table says `goto Failed`, but the saga has `goto "
        "Confirmed`\n");
  CHECK(verdictOn(
            replaced(savedAs(Format::Markdown), "| CancelMeal, then ReleaseRoom |", "| ReleaseRoom, then CancelMeal |"))
            .find("Rollback order: row `Holding / after 10m") != std::string::npos);
  CHECK(verdictOn(replaced(savedAs(Format::Csv), "version 2", "version 1")) ==
        "2: the table is about `Booking version 1`, but the saga is Booking version 2\n");
}

TEST_CASE("missing, extra and repeated rows and columns are named") {
  table::Listing listing = transitions();
  listing.headings[2] = "Asked";
  listing.rows[1][0] = "Measuring";
  listing.rows.push_back(listing.rows[2]);
  CHECK(verdictOn(sheetOf(listing, ',')) ==
        "1: Booking: the table has an extra column `Asked`, which the saga does not know\n"
        "3: Booking: the table has an extra row `Measuring`, which the saga does not have\n"
        "11: Booking: the table has a second row for `Approving`\n"
        "1: Booking: the table has no column `Requested`\n"
        "0: Booking: the table has no row for `Sizing`\n");
}

TEST_CASE("a table reads the same however a spreadsheet saves it") {
  skald::testing::forSeeds(9, [](std::mt19937_64& random) {
    table::Listing listing = transitions();
    std::ranges::shuffle(listing.rows, random);
    const std::size_t column = random() % listing.headings.size();
    std::swap(listing.headings[0], listing.headings[column]);
    for (auto& row : listing.rows) std::swap(row[0], row[column]);
    const char separator = ",;\t"[random() % 3];
    CHECK(verdictOn("\xEF\xBB\xBFProcess review, March\r\n\r\n" + sheetOf(listing, separator) + separator + "\r\n") ==
          "");
  });

  const std::string csv = savedAs(Format::Csv);
  std::string capitals;
  std::string wide = "\xFF\xFE";
  for (const char byte : csv) {
    capitals += static_cast<char>(std::toupper(byte));
    wide += {byte, '\0'};
  }
  CHECK(verdictOn(capitals) == "");
  CHECK(verdictOn(wide) == "");
  CHECK(verdictOn(replaced(replaced(csv, "\n", ",agreed\n"), "on timeout,agreed", "on timeout,Notes")) == "");
  CHECK(verdictOn("```csv\n" + replaced(csv, "illegal,", "Illegal.,") + "```\n") == "");
  CHECK(verdictOn("// Reviewed\n" + savedAs(Format::Json)) == "");
  CHECK(verdictOn(replaced(csv, "\n", "\r")) == "");
  CHECK(verdictOn(replaced(csv, "goto ", " →\u00A0")) == "");
  CHECK(verdictOn(replaced(csv, " (from Open)", "")) == "");
  CHECK(verdictOn(replaced(savedAs(Format::Markdown), "| illegal |", "| **Illegal**   |")) == "");
}

TEST_CASE("typography and markup do not hide a change") {
  const Documented odd{"odd_names"};
  const std::string page = table::renderTables(odd.tables, Format::Markdown);
  CHECK(verdictOn(replaced(replaced(page, "\"=1+1", "“=1+1"), "終\"", "終”"), odd) == "");
  CHECK(verdictOn(replaced(page, "end; -->", "END; -->"), odd) != "");
  CHECK(verdictOn(replaced(page, "goto Stay", "stay"), odd) != "");
  CHECK(verdictOn(replaced(page, "<= 4", "< 4"), odd) != "");
}

TEST_CASE("a file that is no table of the saga is refused with the cause") {
  const auto refusedFor = [](std::string_view saved, std::string_view cause) {
    const Result<table::Comparison> comparison = table::checkTable(booking().tables, saved);
    REQUIRE_FALSE(comparison);
    CHECK_MESSAGE(comparison.problem().message.find(cause) != std::string::npos, comparison.problem().message);
  };
  refusedFor(" \n", "empty");
  refusedFor("name,price\ntea,2\n", "no table of `Booking version 2`");
  refusedFor("State,Requested\nGr\xF6\xDF,x\n", "line 2: the byte 0xF6");
  refusedFor("PK\x03\x04", "workbook");
  refusedFor("State,Requested\nSizing,\"open\n", "line 2 is never closed");
  refusedFor("{\"sagas\": [", "not valid JSON");
  refusedFor(std::string(100'000, '['), "nested");
  refusedFor(replaced(savedAs(Format::Csv), "Booking", "Rental"), "about `Rental version 2`");
}

TEST_CASE("damaged tables give a verdict") {
  skald::testing::forSeeds(60, [](std::mt19937_64& random) {
    std::string saved = savedAs(allFormats.at(random() % allFormats.size()));
    saved.resize(1 + random() % saved.size());
    for (int edits = 0; edits < 8; ++edits) saved[random() % saved.size()] = "\",|\n\\'(;"[random() % 8];
    const Result<table::Comparison> comparison = table::checkTable(booking().tables, saved);
    CHECK((!comparison || !comparison->differences.empty()));
  });
}

}  // namespace skald::compiler::testing
