#pragma once

#include <string_view>

namespace skald::server {

/// One document, with its script and styles inside. The build writes these.
[[nodiscard]] std::string_view dashboardPage();
/// Lets that script and those styles run, and no others.
[[nodiscard]] std::string_view dashboardPolicy();

}  // namespace skald::server
