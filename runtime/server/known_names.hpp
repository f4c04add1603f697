#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/engine/catalog.hpp"

// Names in the configuration file. A misspelt one would leave commands or events waiting with no sign of why, so these
// throw `Refused`, naming `place`.

namespace skald::server {

[[nodiscard]] std::string knownName(const std::vector<std::string>& known, const std::string& written,
                                    std::string_view kind, std::string_view place);
/// Its wire name.
[[nodiscard]] std::string knownEvent(const Catalog& catalog, const std::string& written, std::string_view place,
                                     bool orReply);

}  // namespace skald::server
