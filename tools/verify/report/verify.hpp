#pragma once

#include <vector>

#include "compiler/compile.hpp"
#include "tools/verify/report/report.hpp"
#include "tools/verify/search/search.hpp"

namespace skald::verify {

struct Options {
  Bounds bounds;
  Means means;
};

/// Searches these sagas of a compilation that is `ok()`. A violation is reported only once its test has failed on the
/// full engine, for which `reader` must give the same files again.
[[nodiscard]] Result<Report> verify(const compiler::Compilation& compilation, const std::vector<model::SagaId>& sagas,
                                    const Options& options,
                                    const compiler::FileReader& reader = compiler::DiskReader{});

}  // namespace skald::verify
