#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace skald::cli {

enum class Tone : std::uint8_t { Plain, Strong, Faint, Good, Doubtful, Bad };

[[nodiscard]] bool isTerminal(std::FILE* stream);
/// On a terminal, unless `NO_COLOR` is set or `TERM` is `dumb`.
[[nodiscard]] bool takesColour(std::FILE* stream);

/// One line of valid UTF-8 that cannot command a terminal: control characters become their JSON escapes.
[[nodiscard]] std::string printable(std::string_view text);
/// The printable form of `text`, coloured if the stream takes colour.
[[nodiscard]] std::string paint(std::string_view text, Tone tone, std::FILE* stream = stdout);
/// The tone of a message's outcome or an instance's status.
[[nodiscard]] Tone toneOf(std::string_view word);

/// `1 saga`, `2 sagas`.
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);

/// Writes a document to standard output with each of its lines printable. JSON keeps its meaning.
void printDocument(std::string_view text);
void printError(std::string_view message);

struct Cell {
  std::string text;
  Tone tone = Tone::Plain;
};

/// Rows that are printed with their cells aligned. A column that is empty in every row is left out.
class Columns {
 public:
  Columns() = default;
  explicit Columns(const std::vector<std::string>& headings);

  void add(std::vector<Cell> row);
  [[nodiscard]] bool empty() const { return rows_.empty(); }
  void print(std::string_view indent = {}) const;
  /// As an indented section after a blank line and a title, unless there are no rows.
  void printUnder(std::string_view title) const;

 private:
  std::vector<Cell> headings_;
  std::vector<std::vector<Cell>> rows_;
};

}  // namespace skald::cli
