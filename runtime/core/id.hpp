#pragma once

#include <compare>
#include <cstdint>
#include <vector>

namespace skald {

/// A position in a `Table`. The tag keeps one table's ids out of another.
template <class Tag>
struct Id {
  std::uint32_t index = 0;

  constexpr Id() = default;
  constexpr explicit Id(std::uint32_t value) : index{value} {}
  auto operator<=>(const Id&) const = default;
};

/// A vector indexed by `Id<Row>`.
template <class Row>
class Table {
 public:
  Id<Row> add(Row row) {
    rows_.push_back(std::move(row));
    return Id<Row>{size() - 1};
  }
  Row& operator[](Id<Row> id) { return rows_[id.index]; }
  const Row& operator[](Id<Row> id) const { return rows_[id.index]; }
  [[nodiscard]] bool contains(Id<Row> id) const { return id.index < size(); }
  [[nodiscard]] Id<Row> idOf(const Row& row) const { return Id<Row>{static_cast<std::uint32_t>(&row - rows_.data())}; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(rows_.size()); }
  [[nodiscard]] bool empty() const { return rows_.empty(); }
  [[nodiscard]] auto begin() { return rows_.begin(); }
  [[nodiscard]] auto end() { return rows_.end(); }
  [[nodiscard]] auto begin() const { return rows_.begin(); }
  [[nodiscard]] auto end() const { return rows_.end(); }

 private:
  std::vector<Row> rows_;
};

}  // namespace skald
