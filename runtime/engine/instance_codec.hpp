#pragma once

#include <string>
#include <vector>

#include "runtime/core/result.hpp"
#include "runtime/core/versions.hpp"
#include "runtime/engine/records.hpp"

// The stored form of an instance. Its calls, markers, deferred messages and each collection in its data are part of the
// body while they are small, and one `Part` an entry once they are not, so that a write costs what has changed.

namespace skald {

[[nodiscard]] bool hasParts(const Instance& instance);

/// Gives the body, and adds the changes that turn the parts of `stored` into those of `instance`.
/// `stored` may be null if it had none.
[[nodiscard]] std::string encodeInstance(const Instance& instance, const Instance* stored, std::vector<Part>& parts);

[[nodiscard]] Result<Instance> decodeInstance(const StoredInstance& stored, const Versions& versions);

}  // namespace skald
