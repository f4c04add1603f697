#pragma once

#include <filesystem>
#include <memory>

#include "runtime/choreography/sql_link.hpp"
#include "runtime/config/secret.hpp"

namespace skald::server {

/// `observations.db` in the data folder. Only a link for writing creates it, and there may be only one of those.
[[nodiscard]] std::unique_ptr<choreography::SqlLink> linkToSqlite(const std::filesystem::path& folder,
                                                                  choreography::SqlLink::Access access);

/// Tables of their own in the store's schema, which must exist.
[[nodiscard]] std::unique_ptr<choreography::SqlLink> linkToPostgres(const Secret& url);

}  // namespace skald::server
