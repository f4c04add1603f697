#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/limits.hpp"

namespace skald::server {

struct HttpLimits {
  std::size_t headerBytes = 32'768;
  std::size_t bodyBytes = 32 * limits::mebibyte;
  std::size_t connections = 16'384;
  /// Of all bodies not yet answered and, apart from those, of all answers not yet read. Bodies and answers up to
  /// `smallBytes` always pass.
  std::size_t bytesInMemory = 256 * limits::mebibyte;
  std::size_t reserveBytes = 64 * limits::mebibyte;  // more, for bodies that relieve the load
  std::size_t smallBytes = 65'536;
  std::uint64_t idleSeconds = 120;
  /// A request must arrive, and an answer be read, in this time plus a second for each `slowestBytesPerSecond`.
  std::uint64_t transferSeconds = 30;
  std::size_t slowestBytesPerSecond = 65'536;
};

}  // namespace skald::server
