#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <unordered_map>

#include "runtime/core/result.hpp"
#include "runtime/server/choreographies/links.hpp"
#include "runtime/store/sqlite/database.hpp"

namespace skald::server {
namespace {

using choreography::SqlLink;

constexpr const char* observationSettings = R"(
PRAGMA synchronous = FULL;
PRAGMA journal_mode = WAL;
PRAGMA journal_size_limit = 67108864;
PRAGMA wal_autocheckpoint = 10000;
PRAGMA cache_size = -32768;
PRAGMA temp_store = MEMORY;
PRAGMA secure_delete = FAST;
)";

Refused unusableFile(const std::filesystem::path& file, const sqlite::DatabaseError& error) {
  const bool isDamaged = error.cause == sqlite::DatabaseError::Cause::Content;
  return Refused{{"store_unavailable", fmt::format("{}: {}{}", file.string(), error.what(),
                                                   isDamaged ? "; it holds no saga state, and may be deleted" : "")}};
}

class SqliteRow final : public choreography::SqlRow {
 public:
  explicit SqliteRow(const sqlite::Rows& rows) : rows_{rows} {}
  [[nodiscard]] std::int64_t number(int column) const override { return rows_.get<std::int64_t>(column); }
  [[nodiscard]] std::string_view bytes(int column) const override { return rows_.bytes(column); }

 private:
  const sqlite::Rows& rows_;
};

class SqliteLink final : public SqlLink {
 public:
  SqliteLink(const std::filesystem::path& file, Access access)
      : file_{file},
        database_{file, access == Access::Read ? sqlite::Database::Access::Read : sqlite::Database::Access::Write} {
    if (access == Access::Write) database_.execute(observationSettings);
  }

  [[nodiscard]] Types types() const override { return {"INTEGER", "TEXT", "BLOB"}; }

  void transact(Access /*access*/, const std::function<void()>& work) override {
    try {
      transactions_.run([&] {
        work();
        return true;
      });
    } catch (const sqlite::DatabaseError& error) {
      throw unusableFile(file_, error);
    }
  }

  void each(const std::string& sql, const std::vector<Arguments>& runs, const Visitor& visit) override {
    if (runs.empty()) return;
    sqlite::Statement& statement = statements_.try_emplace(sql, database_, sql).first->second;
    for (const Arguments& arguments : runs) {
      int position = 0;
      for (const auto& argument : arguments) {
        std::visit([&](const auto& value) { statement.bind(++position, forSqlite(value)); }, argument);
      }
      for (sqlite::Rows rows = statement.query(); rows.next();) visit(SqliteRow{rows});
    }
  }

 private:
  static sqlite::Bytes forSqlite(const Blob& blob) { return {blob.content}; }
  static std::string_view forSqlite(std::string_view text) { return text; }
  static std::int64_t forSqlite(std::int64_t number) { return number; }

  std::filesystem::path file_;
  sqlite::Database database_;
  sqlite::Transactions transactions_{database_};
  std::unordered_map<std::string, sqlite::Statement> statements_;
};

}  // namespace

std::unique_ptr<SqlLink> linkToSqlite(const std::filesystem::path& folder, SqlLink::Access access) {
  const std::filesystem::path file = std::filesystem::absolute(folder) / "observations.db";
  if (access == SqlLink::Access::Write) {
    // For the owner alone. One that exists is left unopened, as closing it would drop the locks of the other link.
    const int created = ::open(file.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (created >= 0) ::close(created);
  }
  try {
    return std::make_unique<SqliteLink>(file, access);
  } catch (const sqlite::DatabaseError& error) {
    throw unusableFile(file, error);
  }
}

}  // namespace skald::server
