#include "runtime/store/sqlite/database.hpp"

#include <sqlite3.h>

#include <system_error>

namespace skald::sqlite {
namespace {

constexpr int busyMilliseconds = 2000;

[[noreturn]] void throwLastError(sqlite3* connection) {
  using Cause = DatabaseError::Cause;
  std::string message = sqlite3_errmsg(connection);
  switch (sqlite3_errcode(connection)) {
    case SQLITE_ERROR:
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB: throw DatabaseError{Cause::Content, message};
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
      if (const int number = sqlite3_system_errno(connection)) {
        message += " (" + std::generic_category().message(number) + ")";
      }
      break;
    default: break;
  }
  throw DatabaseError{Cause::Environment, message};
}

void checkBinding(int status) {
  if (status != SQLITE_OK) throw DatabaseError{DatabaseError::Cause::Environment, sqlite3_errstr(status)};
}

// SQLite binds a null pointer as NULL, whatever the length.
const char* startOf(std::string_view content) { return content.empty() ? "" : &content.front(); }

}  // namespace

Database::Database(const std::filesystem::path& file, Access access, const char* vfs)
    : handle_{nullptr, sqlite3_close} {
  const int mode = access == Access::Read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(file.c_str(), &opened, mode | SQLITE_OPEN_NOMUTEX, vfs);
  handle_.reset(opened);
  if (status != SQLITE_OK) throwLastError(opened);
  sqlite3_busy_timeout(opened, busyMilliseconds);
}

void Database::execute(const std::string& sql) {
  if (sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) throwLastError(handle());
}

std::int64_t Database::number(const char* sql) { return Statement{*this, sql}.first<std::int64_t>().value_or(0); }
std::int64_t Database::changedRows() const { return sqlite3_changes64(handle()); }
std::int64_t Database::lastRowId() const { return sqlite3_last_insert_rowid(handle()); }

Rows::~Rows() { sqlite3_reset(statement_); }

bool Rows::next() {
  const int status = sqlite3_step(statement_);
  if (status != SQLITE_ROW && status != SQLITE_DONE) throwLastError(sqlite3_db_handle(statement_));
  return status == SQLITE_ROW;
}

std::string_view Rows::bytes(int column) const {
  const auto* start = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {start, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

bool Rows::isNull(int column) const { return sqlite3_column_type(statement_, column) == SQLITE_NULL; }
std::int64_t Rows::integer(int column) const { return sqlite3_column_int64(statement_, column); }

Statement::Statement(Database& database, const std::string& sql) : handle_{nullptr, sqlite3_finalize} {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(database.handle(), sql.c_str(), -1, &prepared, nullptr) != SQLITE_OK) {
    throwLastError(database.handle());
  }
  handle_.reset(prepared);
}

void Statement::bindInteger(int position, std::int64_t value) {
  checkBinding(sqlite3_bind_int64(handle_.get(), position, value));
}

void Statement::bind(int position, std::string_view text) {
  checkBinding(sqlite3_bind_text64(handle_.get(), position, startOf(text), text.size(), SQLITE_STATIC, SQLITE_UTF8));
}

void Statement::bind(int position, Bytes blob) {
  checkBinding(sqlite3_bind_blob64(handle_.get(), position, startOf(blob.content), blob.content.size(), SQLITE_STATIC));
}

void Statement::bind(int position, Instant instant) {
  if (instant == never) return checkBinding(sqlite3_bind_null(handle_.get(), position));
  bindInteger(position, instant.time_since_epoch().count());
}

Transactions::Transactions(Database& database)
    : database_{database}, begin_{database, "BEGIN"}, commit_{database, "COMMIT"} {}

bool Transactions::isUnderWay() const { return sqlite3_get_autocommit(database_.handle()) == 0; }

void Transactions::rollBack() {
  // After some errors SQLite has rolled back by itself.
  if (isUnderWay()) database_.execute("ROLLBACK");
}

}  // namespace skald::sqlite
