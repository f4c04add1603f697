#pragma once

#include "runtime/choreography/sql_link.hpp"

namespace skald::choreography {

/// Replaces the target's observations and declarations by the source's, in one transaction, and gives the number of
/// messages. Throws `Refused`, with `copy_differs` if the rows do not read back as they were.
std::int64_t copyObservations(SqlLink& source, SqlLink& target);

}  // namespace skald::choreography
