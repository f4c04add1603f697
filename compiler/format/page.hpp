#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace skald::compiler::format {

inline constexpr std::size_t pageWidth = 120;

enum class Mark : std::uint8_t {
  Text,
  Space,
  Open,   ///< Starts a group. Either all of a group's own breaks end a line, or it is on one line.
  Close,  ///< Ends a group.
  Indent,
  Outdent,
  Break,       ///< A space while its group is on one line.
  TightBreak,  ///< Nothing while its group is on one line.
  BlankLine,   ///< Leaves an empty line, if a line has just ended.
  Split,       ///< Keeps the groups around it from being on one line.
  LastComma,   ///< A comma unless its group is on one line.
  Remark,      ///< A comment after code. It takes no room, so it never moves the code before it.
  Note,        ///< A comment that starts a line.
  EndLine,     ///< Ends the line after a comment, wherever that is.
};

struct Piece {
  Mark mark = Mark::Text;
  std::string_view text;
};

/// Puts each group on one line if it fits there with what must follow it. Takes time in line with the pieces.
[[nodiscard]] std::string typeset(const std::vector<Piece>& pieces, std::string_view lineEnding);

}  // namespace skald::compiler::format
