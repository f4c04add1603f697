#pragma once

#include <filesystem>
#include <string>

#include "runtime/engine/store.hpp"

namespace skald::sqlite {

/// The copy of the database that waits in the data folder to be fetched. Throws `Refused` and `DatabaseError`.
class BackupFile {
 public:
  /// Removes one that an earlier process has left.
  explicit BackupFile(std::filesystem::path database);
  BackupFile(const BackupFile&) = delete;
  BackupFile& operator=(const BackupFile&) = delete;
  ~BackupFile() { remove(); }

  [[nodiscard]] Backup make();
  [[nodiscard]] std::string read(const std::string& id, std::uint64_t offset) const;
  void drop(const std::string& id);
  void remove();

 private:
  void expect(const std::string& id) const;

  std::filesystem::path database_;
  std::filesystem::path file_;
  Backup current_;
};

/// Refuses `action` unless the disk could take a copy of the database and still leave room for commits.
void requireRoomForCopy(const std::filesystem::path& database, std::string_view action);

}  // namespace skald::sqlite
