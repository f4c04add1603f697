#pragma once

#include "runtime/amqp/publisher.hpp"
#include "runtime/server/wire/return_address.hpp"
#include "runtime/server/wire/station.hpp"

// Messages of Skald's own, in each format. Their `type` is a full name, and their data is in the format's JSON style.

namespace skald::server {

/// `replies` are the full names of what may answer it. Unless it `awaitsAnswer`, only a fault is asked for.
[[nodiscard]] Publication commandFor(const Station& station, BusWire wire, const Message& command,
                                     std::string_view queue, const std::vector<std::string>& replies,
                                     bool awaitsAnswer);
[[nodiscard]] Publication eventFor(const Station& station, BusWire wire, const Message& event,
                                   std::string_view exchange);
/// One with no address is published, to `exchange`. Its id follows from the request's, so a repeat has the same.
[[nodiscard]] Publication replyFor(const Station& station, const ReturnAddress& request, Message reply,
                                   std::string_view exchange);
/// Says that `failed` met this problem. `context` gives the fault its time and trace. Nothing if the format has no way
/// to tell: NServiceBus, and a CloudEvent that asked for no reply.
[[nodiscard]] std::optional<Publication> faultFor(const Station& station, const ReturnAddress& failed, Message context,
                                                  const Problem& problem);

/// `illegal_transition` gives `Skald.IllegalTransition`.
[[nodiscard]] std::string exceptionTypeOf(const Problem& problem);

}  // namespace skald::server
