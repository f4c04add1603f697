#pragma once

#include <string>

#include "runtime/store/common/stretch.hpp"
#include "runtime/store/sqlite/database.hpp"

namespace skald::sqlite {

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
