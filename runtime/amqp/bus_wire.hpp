#pragma once

#include <cstdint>

namespace skald {

/// The formats of messages on a broker.
enum class BusWire : std::uint8_t { MassTransit, MyServiceBus, NServiceBus, CloudEvents };

}  // namespace skald
