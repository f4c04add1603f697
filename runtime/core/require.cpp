#include "runtime/core/require.hpp"

#include <fmt/core.h>

#include <cstdlib>

namespace skald {

void reportBug(const char* expectation, std::source_location where) {
  fmt::print(stderr, "skald: internal error at {}:{}: expected that {}\n", where.file_name(), where.line(),
             expectation);
  std::abort();
}

}  // namespace skald
