#pragma once

#include "runtime/core/decision.hpp"
#include "runtime/core/input.hpp"
#include "runtime/core/versions.hpp"

namespace skald {

/// Knows which `unique` values other running instances hold.
class UniqueValues {
 public:
  virtual ~UniqueValues() = default;
  virtual bool isTaken(const Program& program, SlotId slot, const Value& value) = 0;
};

struct Surroundings {
  Instant now;
  UniqueValues* uniqueValues = nullptr;
  bool trace = false;
};

/// All saga semantics: moves `instance` on by one input and by whatever follows from it, such as deferred messages
/// that the new state takes. Code that fails leaves no trace but its dead letter or a stuck instance.
/// The same arguments give the same result.
[[nodiscard]] Decision step(const Versions& versions, Instance& instance, const Input& input,
                            const Surroundings& surroundings);

}  // namespace skald
