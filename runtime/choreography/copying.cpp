#include "runtime/choreography/copying.hpp"

#include <fmt/core.h>

#include <array>

#include "runtime/choreography/tables.hpp"
#include "runtime/core/mix.hpp"

namespace skald::choreography {
namespace {

/// A letter for each column: an integer, text or a blob.
struct TableShape {
  std::string_view name;
  std::string_view columns;
};

constexpr std::array tableShapes{TableShape{"observed_state", "iiiii"}, TableShape{"observed_declarations", "b"},
                                 TableShape{"observed_messages", "ittttib"}, TableShape{"observed_runs", "ttiiiib"},
                                 TableShape{"observed_tallies", "tiii"}};

/// Gives a digest of the rows that does not depend on their order.
std::uint64_t scanTable(SqlLink& link, const TableShape& table, const std::function<void(SqlLink::Arguments)>& take) {
  std::uint64_t sum = 0;
  link.each(fmt::format("SELECT * FROM {}", table.name), {SqlLink::Arguments{}}, [&](const SqlRow& row) {
    SqlLink::Arguments values;
    std::uint64_t digest = 0;
    for (int column = 0; column < std::ssize(table.columns); ++column) {
      if (table.columns[values.size()] == 'i') {
        values.emplace_back(row.number(column));
        digest = mix(digest, static_cast<std::uint64_t>(row.number(column)));
      } else {
        values.emplace_back(SqlLink::Blob{std::string{row.bytes(column)}});
        digest = mix(digest, std::hash<std::string_view>{}(row.bytes(column)));
      }
    }
    sum += digest;
    take(std::move(values));
  });
  return sum;
}

void copyTable(SqlLink& source, SqlLink& target, const TableShape& table) {
  constexpr std::size_t rowsAtOnce = 1000;
  std::string insert = fmt::format("INSERT INTO {} VALUES ($1", table.name);
  for (std::size_t column = 2; column <= table.columns.size(); ++column) insert += fmt::format(", ${}", column);
  insert += ")";
  target.each(fmt::format("DELETE FROM {}", table.name), {SqlLink::Arguments{}}, {});
  std::vector<SqlLink::Arguments> rows;
  const std::uint64_t digest = scanTable(source, table, [&](SqlLink::Arguments row) {
    rows.push_back(std::move(row));
    if (rows.size() == rowsAtOnce) target.each(insert, std::exchange(rows, {}), {});
  });
  if (!rows.empty()) target.each(insert, rows, {});
  if (scanTable(target, table, [](const SqlLink::Arguments& /*row*/) {}) != digest) {
    throw Refused{{"copy_differs", "the observations did not read back as they were written"}};
  }
}

}  // namespace

std::int64_t copyObservations(SqlLink& source, SqlLink& target) {
  std::int64_t messages = 0;
  source.transact(SqlLink::Access::Write, [&] {
    Tables{source}.create();  // which checks its format
    messages = Tables{source}.bookkeeping().messages;
    target.transact(SqlLink::Access::Write, [&] {
      Tables{target}.create();
      for (const TableShape& table : tableShapes) copyTable(source, target, table);
    });
  });
  return messages;
}

}  // namespace skald::choreography
