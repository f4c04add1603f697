#pragma once

#include <skald/types.hpp>
#include <string>
#include <vector>

namespace skald::testing {

/// A source file, and the generated C++ of its sagas.
struct NativeFile {
  std::string path;
  const detail::Programs& (*programs)();
};

std::vector<NativeFile> writtenFiles();
/// Each has one saga, `Random`.
std::vector<NativeFile> randomFiles();

}  // namespace skald::testing
