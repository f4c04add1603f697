#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "runtime/choreography/trail.hpp"
#include "runtime/core/result.hpp"

namespace skald::server {

inline constexpr std::size_t mostObservations = 10'000;  // in one request, with what they emitted

struct ObservationsBody {
  std::vector<choreography::Trail> trails;
  std::size_t accepted = 0;
  std::vector<std::pair<std::size_t, Problem>> refused;  // by position
};

/// One object, an array or NDJSON. Throws `Refused` for broken JSON, for too many, and for a lone one that is bad.
[[nodiscard]] ObservationsBody readObservations(std::string& body);

}  // namespace skald::server
