#pragma once

#include <string>

#include "compiler/compile.hpp"
#include "runtime/core/result.hpp"

namespace skald::compiler::cpp {

struct Options {
  std::string space;   ///< The namespace, such as `order` or `shop::orders`.
  std::string header;  ///< The header's file name, by which the source includes it.
};

struct Files {
  std::string header;  ///< A struct for each record, message and saga, and an enum for each enum.
  std::string source;  ///< Their conversions, and each guard and handler as a function.
};

/// For a compilation that is `ok()`, with all that it imports. The same sources give the same text.
/// Has the problems of `lower`, and `invalid_name` for options that C++ cannot spell.
[[nodiscard]] Result<Files> generate(const Compilation& compilation, const Options& options);

}  // namespace skald::compiler::cpp
