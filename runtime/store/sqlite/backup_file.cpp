#include "runtime/store/sqlite/backup_file.hpp"

#include <fmt/core.h>

#include <fstream>
#include <random>

#include "runtime/core/limits.hpp"
#include "runtime/store/sqlite/database.hpp"

namespace skald::sqlite {

void requireRoomForCopy(const std::filesystem::path& database, std::string_view action) {
  const std::uintmax_t needed =
      file_size(database) + file_size(std::filesystem::path{database} += "-wal") + 32 * limits::mebibyte;
  const std::uintmax_t free = space(database).available;
  if (free >= needed) return;
  throw Refused{{"no_room", fmt::format("{} needs {} MiB on the disk of the data folder, which has {} MiB free", action,
                                        needed / limits::mebibyte, free / limits::mebibyte)}};
}

BackupFile::BackupFile(std::filesystem::path database)
    : database_{std::move(database)}, file_{database_.parent_path() / "backup.tmp"} {
  remove();
}

Backup BackupFile::make() {
  remove();
  requireRoomForCopy(database_, "a backup");
  try {
    std::ofstream{file_}.close();
    permissions(file_, std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
    Database source{database_, Database::Access::Read};
    source.execute("PRAGMA synchronous = OFF");  // whoever fetches the copy syncs it
    Statement{source, "VACUUM INTO ?"}.run(file_.native());
    Database{file_, Database::Access::Write}.execute(
        "PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; UPDATE engine SET is_backup = 1, unscrubbed_since = "
        "NULL");
  } catch (const std::exception&) {
    remove();
    throw;
  }
  std::random_device random;
  current_ = {fmt::format("{:08x}{:08x}", random(), random()), file_size(file_)};
  return current_;
}

std::string BackupFile::read(const std::string& id, std::uint64_t offset) const {
  constexpr std::uint64_t longestPiece = 4 * limits::mebibyte;
  expect(id);
  offset = std::min(offset, current_.bytes);
  std::string piece(std::min(current_.bytes - offset, longestPiece), '\0');
  std::ifstream in{file_, std::ios::binary};
  if (!in.seekg(static_cast<std::streamoff>(offset)).read(piece.data(), std::ssize(piece))) {
    throw Refused{{"store_unavailable", fmt::format("cannot read {}", file_.string())}};
  }
  return piece;
}

void BackupFile::drop(const std::string& id) {
  expect(id);
  remove();
}

void BackupFile::remove() {
  current_ = {};
  std::error_code ignored;
  std::filesystem::remove(file_, ignored);
  std::filesystem::remove(file_.string() + "-journal", ignored);
}

void BackupFile::expect(const std::string& id) const {
  if (!id.empty() && id == current_.id) return;
  throw Refused{{"not_found", "there is no backup with this id; a newer backup, a scrub or a restart drops one"}};
}

}  // namespace skald::sqlite
