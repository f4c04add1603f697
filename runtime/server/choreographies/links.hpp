#pragma once

#include <filesystem>
#include <memory>

#include "runtime/choreography/sql_link.hpp"

namespace skald::server {

/// `observations.db` in the data folder. Only a link for writing creates it, and there may be only one of those.
[[nodiscard]] std::unique_ptr<choreography::SqlLink> linkToSqlite(const std::filesystem::path& folder,
                                                                  choreography::SqlLink::Access access);

}  // namespace skald::server
