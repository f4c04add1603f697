#pragma once

#include <stdexcept>
#include <string>

namespace skald {

/// Thrown when a saga's own code cannot go on (overflow, a bad index). It fails the step, never the process.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A `Failure` whose message already ends with its source line.
class PlacedFailure : public Failure {
 public:
  PlacedFailure(const Failure& cause, const std::string& place) : Failure{cause.what() + (" (" + place + ")")} {}
};

}  // namespace skald
