#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/archive.hpp"
#include "runtime/engine/records.hpp"
#include "runtime/store/sqlite/database.hpp"

// Records are numbered from 1 in the order of their commits. A row of `audit` holds a run of them, under the number of
// its last.

namespace skald::sqlite {

/// Where an instance's history ends.
struct Trail {
  std::uint64_t last = 0;  // the number of its newest record
  std::uint64_t count = 0;
};

/// Appends inside the writer's transactions.
class AuditLog {
 public:
  explicit AuditLog(Database& database);

  void append(std::uint64_t serial, const AuditRecord& record, Trail& trail);
  void append(std::uint64_t serial, Bytes packed, Trail& trail);
  /// Must precede a commit or the release of a savepoint.
  void flush();
  /// Must follow a rollback.
  void forget();

 private:
  Statement add_, addMark_, newest_;
  std::uint64_t last_ = 0;  // 0 until it has been looked up
  std::uint64_t gathered_ = 0;
  std::string run_;
  std::string buffer_;
};

/// One record, valid until its cursor moves.
struct AuditLink {
  std::uint64_t number = 0;
  std::uint64_t previous = 0;  // of the same instance
  std::uint64_t serial = 0;
  std::string_view record;
};

/// Reads records by number, and quickly if they lie together.
class AuditCursor {
 public:
  explicit AuditCursor(Database& database);

  /// Throws `CorruptBytes` if there is none.
  [[nodiscard]] AuditLink at(std::uint64_t number);
  [[nodiscard]] std::uint64_t newest();

 private:
  Statement runAt_, newest_;
  std::string run_;
  std::vector<AuditLink> links_;
};

}  // namespace skald::sqlite
