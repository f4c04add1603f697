#pragma once

#include <optional>

#include "runtime/core/instance.hpp"

namespace skald::scenario {

/// The plainest value of a type.
[[nodiscard]] Value sampleOf(const Program& program, TypeId type);

/// The data of a message that correlates with the instance. Nothing if the message has no route, if the instance holds
/// no value for it now, or if the route computes more than it reads.
[[nodiscard]] std::optional<Value> sampleFor(const Program& program, MessageId message, const Instance& instance);

}  // namespace skald::scenario
