#pragma once

#include "compiler/flow/overview.hpp"
#include "compiler/table/phrases.hpp"
#include "compiler/table/transition_table.hpp"

namespace skald::compiler::table {

[[nodiscard]] std::vector<Listing> listingsOf(const flow::Shape& shape, const flow::Overview& overview,
                                              const Phrases& phrases);

}  // namespace skald::compiler::table
