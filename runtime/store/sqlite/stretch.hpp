#pragma once

#include <cstdint>
#include <string>

#include "runtime/engine/store.hpp"
#include "runtime/store/sqlite/database.hpp"

// A cursor is the position of the last row that a page looked at.

namespace skald::sqlite {

[[noreturn]] void refuseCursor();
/// 0 for the empty cursor. Throws `Refused`.
[[nodiscard]] std::uint64_t positionOf(const std::string& cursor);

/// The positions from `low` to `high`, both included, and the way in which a list goes through them.
struct Stretch {
  std::uint64_t low = 1;
  std::uint64_t high = INT64_MAX;
  bool backwards = false;

  /// What is left of a list. Throws `Refused`.
  [[nodiscard]] static Stretch after(const PageRequest& request);
  [[nodiscard]] bool contains(std::uint64_t position) const { return low <= position && position <= high; }
  [[nodiscard]] std::uint64_t last() const { return backwards ? low : high; }
};

/// A query that ends with the column to order by, prepared for both ways.
class TwoWayStatement {
 public:
  TwoWayStatement(Database& database, const std::string& sql)
      : forwards_{database, sql}, backwards_{database, sql + " DESC"} {}

  [[nodiscard]] Statement& operator[](const Stretch& stretch) { return stretch.backwards ? backwards_ : forwards_; }

 private:
  Statement forwards_, backwards_;
};

}  // namespace skald::sqlite
