#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include "runtime/core/time.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace skald::sqlite {

class DatabaseError : public std::runtime_error {
 public:
  enum class Cause : std::uint8_t { Content, Environment };

  DatabaseError(Cause why, const std::string& message) : std::runtime_error{message}, cause{why} {}
  Cause cause;
};

/// One connection, for one thread at a time. Everything here throws `DatabaseError`.
class Database {
 public:
  enum class Access : std::uint8_t { Read, Write };

  Database(const std::filesystem::path& file, Access access, const char* vfs = nullptr);

  void execute(const std::string& sql);
  [[nodiscard]] std::int64_t number(const char* sql);
  [[nodiscard]] std::int64_t changedRows() const;
  [[nodiscard]] std::int64_t lastRowId() const;
  [[nodiscard]] sqlite3* handle() const { return handle_.get(); }

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

/// Binds as a blob, where a string binds as text.
struct Bytes {
  std::string_view content;
};

/// One run of a statement.
class Rows {
 public:
  explicit Rows(sqlite3_stmt* statement) : statement_{statement} {}
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  ~Rows();

  bool next();
  /// Fills these from the first columns of the current row.
  void read(auto&... fields) const {
    int column = 0;
    ((fields = get<std::remove_reference_t<decltype(fields)>>(column++)), ...);
  }
  template <class T>
  [[nodiscard]] T get(int column) const {
    if constexpr (std::is_same_v<T, Instant>) {
      return isNull(column) ? never : Instant{Duration{integer(column)}};
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      return static_cast<T>(integer(column));
    } else {
      return T{bytes(column)};
    }
  }
  /// Of text or a blob. Valid until the next row.
  [[nodiscard]] std::string_view bytes(int column) const;
  [[nodiscard]] bool isNull(int column) const;

 private:
  [[nodiscard]] std::int64_t integer(int column) const;

  sqlite3_stmt* statement_;
};

class Statement {
 public:
  Statement(Database& database, const std::string& sql);

  /// Strings are not copied, so they must outlive the rows.
  [[nodiscard]] Rows query(const auto&... arguments) {
    [[maybe_unused]] int position = 0;
    (bind(++position, arguments), ...);
    return Rows{handle_.get()};
  }
  void run(const auto&... arguments) { query(arguments...).next(); }
  [[nodiscard]] bool finds(const auto&... arguments) { return query(arguments...).next(); }
  /// The first column of the first row.
  template <class T>
  [[nodiscard]] std::optional<T> first(const auto&... arguments) {
    Rows rows = query(arguments...);
    return rows.next() ? std::optional{rows.get<T>(0)} : std::nullopt;
  }

  /// For arguments whose number is not fixed, before a `query` with none.
  void bind(int position, std::string_view text);
  void bind(int position, Bytes blob);
  /// `never` is NULL.
  void bind(int position, Instant instant);
  template <class T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
  void bind(int position, T value) {
    bindInteger(position, static_cast<std::int64_t>(value));
  }

 private:
  void bindInteger(int position, std::int64_t value);

  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

class Transactions {
 public:
  explicit Transactions(Database& database);

  /// Commits if `work` returns, and rolls back if it throws. Inside another transaction it is part of that.
  auto run(auto work) {
    if (isUnderWay()) return work();
    begin_.run();
    try {
      auto result = work();
      commit_.run();
      return result;
    } catch (...) {
      rollBack();
      throw;
    }
  }

 private:
  [[nodiscard]] bool isUnderWay() const;
  void rollBack();

  Database& database_;
  Statement begin_;
  Statement commit_;
};

}  // namespace skald::sqlite
