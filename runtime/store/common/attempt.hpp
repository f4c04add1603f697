#pragma once

#include <exception>
#include <string>
#include <string_view>

#include "runtime/core/result.hpp"

namespace skald {

/// What `work` gives, or the problem for what it throws. `store` names the store in that.
template <class T>
Result<T> attemptOn(std::string_view store, const auto& work) {
  try {
    return work();
  } catch (const Refused& refusal) {
    return refusal.problem;
  } catch (const std::exception& error) {
    return Problem{"store_unavailable", std::string{store} + ": " + error.what()};
  }
}

}  // namespace skald
