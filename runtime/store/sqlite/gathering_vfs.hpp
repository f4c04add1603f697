#pragma once

namespace skald::sqlite {

/// The name of a VFS that joins consecutive writes to the log, which SQLite makes two for each page. They reach the
/// file before it is synced or used in any other way, so a connection that uses it must sync each commit.
[[nodiscard]] const char* gatheringVfs();

}  // namespace skald::sqlite
