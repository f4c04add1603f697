#include "runtime/store/sqlite/gathering_vfs.hpp"

#include <sqlite3.h>

#include <array>
#include <cstring>
#include <new>
#include <utility>

namespace skald::sqlite {
namespace {

sqlite3_vfs* systemVfs() {
  static sqlite3_vfs* const vfs = sqlite3_vfs_find(nullptr);
  return vfs;
}

/// Takes the place of an open log's methods.
struct GatheringLog : sqlite3_io_methods {
  const sqlite3_io_methods* plain = nullptr;
  sqlite3_int64 start = 0;
  int size = 0;
  std::array<char, (128U << 10U) - 1> bytes{};  // the most that SQLite's own VFS writes in one call

  static GatheringLog& of(sqlite3_file* file) {
    return const_cast<GatheringLog&>(static_cast<const GatheringLog&>(*file->pMethods));
  }

  int flush(sqlite3_file* file) {
    return size == 0 ? SQLITE_OK : plain->xWrite(file, bytes.data(), std::exchange(size, 0), start);
  }
};

int gatherWrite(sqlite3_file* file, const void* data, int size, sqlite3_int64 offset) {
  GatheringLog& log = GatheringLog::of(file);
  if (offset != log.start + log.size || log.size + size > std::ssize(log.bytes)) {
    if (const int status = log.flush(file); status != SQLITE_OK) return status;
  }
  if (log.size == 0) log.start = offset;
  std::memcpy(log.bytes.data() + log.size, data, static_cast<std::size_t>(size));
  log.size += size;
  return SQLITE_OK;
}

template <auto Method, class... Arguments>
int afterFlushing(sqlite3_file* file, Arguments... arguments) {
  GatheringLog& log = GatheringLog::of(file);
  const int status = log.flush(file);
  return status != SQLITE_OK ? status : (log.plain->*Method)(file, arguments...);
}

// What is left belongs to no commit.
int closeGathering(sqlite3_file* file) {
  const GatheringLog* log = &GatheringLog::of(file);
  file->pMethods = log->plain;
  delete log;
  return file->pMethods->xClose(file);
}

int openGathering(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags, int* givenFlags) {
  const int status = systemVfs()->xOpen(systemVfs(), name, file, flags, givenFlags);
  if (status != SQLITE_OK || (flags & SQLITE_OPEN_WAL) == 0) return status;
  auto* log = new (std::nothrow) GatheringLog{*file->pMethods, file->pMethods};
  if (log == nullptr) return SQLITE_NOMEM;
  log->xWrite = gatherWrite;
  log->xRead = afterFlushing<&sqlite3_io_methods::xRead>;
  log->xTruncate = afterFlushing<&sqlite3_io_methods::xTruncate>;
  log->xSync = afterFlushing<&sqlite3_io_methods::xSync>;
  log->xFileSize = afterFlushing<&sqlite3_io_methods::xFileSize>;
  log->xClose = closeGathering;
  file->pMethods = log;
  return SQLITE_OK;
}

}  // namespace

const char* gatheringVfs() {
  static const char* const name = [] {
    static sqlite3_vfs vfs = *systemVfs();
    vfs.zName = "skald-gathering";
    vfs.xOpen = openGathering;
    sqlite3_vfs_register(&vfs, 0);
    return vfs.zName;
  }();
  return name;
}

}  // namespace skald::sqlite
