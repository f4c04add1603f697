#pragma once

#include "runtime/amqp/amqp_message.hpp"
#include "runtime/choreography/declaration.hpp"
#include "runtime/choreography/trail.hpp"

namespace skald::server {

/// What a tapped message, a fault, or a copy in an audit or error queue shows. Of the payload it takes only the key
/// that a declaration names. The problem says why it shows nothing.
[[nodiscard]] Result<choreography::Trail> observeOnBus(AmqpMessage& message, const choreography::Declarations& hosted);

}  // namespace skald::server
