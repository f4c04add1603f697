#pragma once

#include <string>
#include <vector>

#include "runtime/server/serve.hpp"

namespace skald::cli {

/// Serves the sagas on temporary data in place of `options.data`, and reloads them when a file is saved.
/// Throws `Refused`.
void serveForDevelopment(const std::vector<std::string>& paths, server::ServeOptions options);

}  // namespace skald::cli
