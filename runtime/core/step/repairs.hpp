#pragma once

#include "runtime/core/step/turn.hpp"

namespace skald::stepping {

/// A repair is one audited step. One that cannot be made is refused, and changes nothing.
void receive(Turn& turn, const Repair& repair);

}  // namespace skald::stepping
