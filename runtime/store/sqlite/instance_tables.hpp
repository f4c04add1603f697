#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/engine/store.hpp"
#include "runtime/store/sqlite/database.hpp"

namespace skald::sqlite {

/// Instances with their parts, index entries and audit records, inside the writer's transactions.
class InstanceTables {
 public:
  explicit InstanceTables(Database& database);

  [[nodiscard]] Loaded load(const LoadRequest& request);
  [[nodiscard]] DueInstances due(Instant until, std::size_t max);
  /// Unless the answer is `Ok`, the caller must roll back.
  [[nodiscard]] CommitStatus write(const std::vector<InstanceWrite>& writes);

 private:
  struct Trail {
    std::int64_t last = 0;
    std::uint64_t count = 0;
  };

  [[nodiscard]] std::optional<StoredInstance> withParts(Rows rows);
  [[nodiscard]] std::optional<Trail> trailOf(const InstanceWrite& write);
  void appendAudit(const InstanceWrite& write, Trail& trail);
  [[nodiscard]] bool writeRow(const InstanceWrite& write, const Trail& trail);
  void writeParts(const InstanceWrite& write);
  [[nodiscard]] bool writeIndex(const std::vector<InstanceWrite>& writes);

  Database& database_;
  std::string buffer_;
  Statement byAddress_, bySerial_, partsOf_, holders_, wakes_, trail_;
  Statement insert_, update_, updateWithWake_, putPart_, removePart_;
  Statement addEntry_, removeEntry_, otherHolder_, addAudit_, addMark_;
};

}  // namespace skald::sqlite
