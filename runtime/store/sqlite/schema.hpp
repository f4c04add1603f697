#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "runtime/core/archive.hpp"
#include "runtime/engine/records.hpp"
#include "runtime/store/sqlite/database.hpp"

namespace skald::sqlite {

/// `audit_marks` points at each record whose position in its history is a multiple of this.
inline constexpr std::uint64_t auditMarkSpacing = 128;

/// The connection that writes, with the tables created if the file is new. Throws `Refused` for a file that is not a
/// store of this format, before anything is written to it.
[[nodiscard]] Database openForWriting(const std::filesystem::path& file);

inline constexpr std::string_view instanceColumns =
    "serial, saga, key, stamp, version, state, status, revision, started_at, updated_at, wake_at, entered_at, flags, "
    "erased";
inline constexpr int instanceColumnCount = 14;

/// From a row that starts with `instanceColumns`.
[[nodiscard]] InstanceRow instanceRowOf(const Rows& rows);

/// Reuses `buffer`, which the result refers to.
Bytes pack(std::string& buffer, const auto&... items) {
  buffer.clear();
  Saver{buffer}(items...);
  return {buffer};
}

/// Throws `CorruptBytes`.
template <class T>
T unpack(std::string_view bytes) {
  T item;
  Loader{bytes}(item);
  return item;
}

}  // namespace skald::sqlite
