#pragma once

#include <string>

#include "tools/cli/support/api.hpp"

namespace skald::cli {

/// The members `reason` and `dryRun` of a request's body.
[[nodiscard]] std::string changeFields(const ChangeOptions& options);

/// Whether exactly one of these is given: the name of one thing, or a filter or `--all`. Else it prints how to choose.
[[nodiscard]] bool isSelectionClear(const ChangeOptions& options, std::string_view argument, bool isNamed,
                                    bool isFiltered);

struct BulkSummary {
  std::size_t accepted = 0;
  std::size_t refused = 0;
};

/// Posts `body` for each page of a change by filter. Prints those that are refused, or all in a dry run, and a summary.
BulkSummary changeInBulk(Api& api, const ChangeOptions& options, const std::string& target, const std::string& body,
                         std::string_view noun);

}  // namespace skald::cli
