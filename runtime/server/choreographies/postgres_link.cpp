#include "runtime/core/result.hpp"
#include "runtime/server/choreographies/links.hpp"
#include "runtime/store/postgres/schema.hpp"

namespace skald::server {
namespace {

class PostgresRow final : public choreography::SqlRow {
 public:
  explicit PostgresRow(const postgres::Rows& rows) : rows_{rows} {}
  [[nodiscard]] std::int64_t number(int column) const override { return rows_.get<std::int64_t>(column); }
  [[nodiscard]] std::string_view bytes(int column) const override { return rows_.bytes(column); }

 private:
  const postgres::Rows& rows_;
};

class PostgresLink final : public choreography::SqlLink {
 public:
  explicit PostgresLink(const Secret& url) : connection_{postgres::connectToStore(url)} {}

  [[nodiscard]] Types types() const override { return {"bigint", "bytea", "bytea"}; }

  void transact(Access access, const std::function<void()>& work) override {
    // No lock of the engine's has this number, so observations never hold up a saga.
    const std::string begin = access == Access::Write ? "BEGIN; SELECT pg_advisory_xact_lock(x'536b6c64'::int, 100)"
                                                      : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
    try {
      connection_.retrying([&] { connection_.execute(begin); });
      try {
        work();
      } catch (...) {
        if (connection_.isOpen()) connection_.execute("ROLLBACK");
        throw;
      }
      connection_.execute("COMMIT");
    } catch (const postgres::Failure& failure) {
      connection_.close();
      throw Refused{{"store_unavailable", std::string{"PostgreSQL: "} + failure.what()}};
    }
  }

  void each(const std::string& sql, const std::vector<Arguments>& runs, const Visitor& visit) override {
    const auto bindRun = [&](std::size_t index) {
      for (const auto& argument : runs[index]) {
        if (const auto* blob = std::get_if<Blob>(&argument)) {
          connection_.bind(blob->content);
        } else if (const auto* text = std::get_if<std::string_view>(&argument)) {
          connection_.bind(*text);
        } else {
          connection_.bind(std::get<std::int64_t>(argument));
        }
      }
    };
    for (postgres::Rows& rows : connection_.runEach(sql, runs.size(), bindRun)) {
      while (rows.next()) visit(PostgresRow{rows});
    }
  }

 private:
  postgres::Connection connection_;
};

}  // namespace

std::unique_ptr<choreography::SqlLink> linkToPostgres(const Secret& url) { return std::make_unique<PostgresLink>(url); }

}  // namespace skald::server
