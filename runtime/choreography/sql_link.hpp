#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace skald::choreography {

class SqlRow {
 public:
  virtual ~SqlRow() = default;
  [[nodiscard]] virtual std::int64_t number(int column) const = 0;
  /// Of text or a blob.
  [[nodiscard]] virtual std::string_view bytes(int column) const = 0;
};

/// One connection to the database that holds the observations, for one thread. SQLite and PostgreSQL run the same
/// statements. A failure throws `Refused` with `store_unavailable`.
class SqlLink {
 public:
  struct Blob {
    std::string content;
  };
  using Arguments = std::vector<std::variant<std::int64_t, std::string_view, Blob>>;
  using Visitor = std::function<void(const SqlRow&)>;
  enum class Access : std::uint8_t { Read, Write };

  /// What the two databases call their column types.
  struct Types {
    std::string_view integer;
    std::string_view text;
    std::string_view blob;
  };

  virtual ~SqlLink() = default;

  [[nodiscard]] virtual Types types() const = 0;
  /// Readers see one snapshot, and writers take turns, also between nodes. It commits durably unless `work` throws.
  virtual void transact(Access access, const std::function<void()>& work) = 0;
  /// Runs a statement once for each list of arguments, in one trip. `$1`, `$2` and so on first appear in that order.
  virtual void each(const std::string& sql, const std::vector<Arguments>& runs, const Visitor& visit) = 0;
};

}  // namespace skald::choreography
