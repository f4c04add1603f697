#pragma once

#include <string>

#include "tools/verify/report/report.hpp"
#include "tools/verify/search/search.hpp"

namespace skald::verify {

/// Plays the counterexample once more, to tell it in words and as a test of that name.
[[nodiscard]] Violation tell(const System& system, const Counterexample& counterexample, const std::string& testName);

[[nodiscard]] std::string stringLiteral(std::string_view text);

}  // namespace skald::verify
