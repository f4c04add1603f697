#pragma once

#include <exception>
#include <string>

#include "runtime/core/result.hpp"

namespace skald::postgres {

/// What `work` gives, or the problem for what it throws.
template <class T>
Result<T> attempt(const auto& work) {
  try {
    return work();
  } catch (const Refused& refusal) {
    return refusal.problem;
  } catch (const std::exception& error) {
    return Problem{"store_unavailable", std::string{"PostgreSQL: "} + error.what()};
  }
}

}  // namespace skald::postgres
