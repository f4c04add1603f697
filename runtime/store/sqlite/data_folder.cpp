#include "runtime/store/sqlite/data_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "runtime/core/result.hpp"

namespace skald::sqlite {
namespace {

[[noreturn]] void refuseWithErrno(std::string_view action, const std::filesystem::path& path) {
  const std::string cause = std::generic_category().message(errno);
  throw Refused{{"store_unavailable", fmt::format("cannot {} {}: {}", action, path.string(), cause)}};
}

bool hasContent(const std::filesystem::path& file) {
  std::error_code missing;
  return std::filesystem::file_size(file, missing) > 0 && !missing;
}

}  // namespace

DataFolder::Descriptor::Descriptor(const std::filesystem::path& path, int flags)
    : path_{path}, number_{::open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)} {
  if (number_ < 0) refuseWithErrno((flags & O_DIRECTORY) != 0 ? "open the folder" : "open", path);
}

DataFolder::Descriptor::~Descriptor() { ::close(number_); }

void DataFolder::Descriptor::sync() const {
  if (::fsync(number_) != 0) refuseWithErrno("sync", path_);
}

bool DataFolder::Descriptor::tryLock() const {
  if (::flock(number_, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) refuseWithErrno("lock", path_);
  return false;
}

std::filesystem::path DataFolder::created(const std::filesystem::path& folder) {
  std::filesystem::path reached = ".";
  for (const std::filesystem::path& name : folder) {
    const std::filesystem::path parent = reached;
    reached /= name;
    if (::mkdir(reached.c_str(), S_IRWXU) == 0) {
      Descriptor{parent, O_DIRECTORY}.sync();
    } else if (errno != EEXIST) {
      refuseWithErrno("create the data folder", folder);
    }
  }
  return folder;
}

DataFolder::DataFolder(const std::filesystem::path& folder)
    : folder_{created(folder), O_DIRECTORY}, databaseFile_{std::filesystem::absolute(folder) / "skald.db"} {
  if (!folder_.tryLock()) {
    throw Refused{{"data_in_use", fmt::format("the data folder {} is in use by another Skald process; stop that one, "
                                              "or choose another folder",
                                              folder.string())}};
  }
  if (hasContent(databaseFile_)) return;
  // SQLite would delete a log that has lost its database.
  if (hasContent(databaseFile_.string() + "-wal")) {
    throw Refused{{"invalid_store", fmt::format("{0} is missing or empty, but its log {0}-wal is not; restore the "
                                                "folder from a backup",
                                                databaseFile_.string())}};
  }
  Descriptor{databaseFile_, O_CREAT | O_WRONLY}.sync();
  folder_.sync();
}

}  // namespace skald::sqlite
