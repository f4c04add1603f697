#pragma once

#include <stdexcept>

namespace skald {

/// Thrown when a saga's own code cannot go on (overflow, a bad index). It fails the step, never the process.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace skald
