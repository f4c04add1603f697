#pragma once

#include <string>
#include <string_view>

#include "runtime/amqp/bus_wire.hpp"

// A type's full name is as in .NET: `Shop.Contracts.OrderSubmitted`, or `Shop.Contracts.Order+Submitted` if nested.

namespace skald::server {

/// From a full name, a URN, `Namespace:Type`, or a name with its assembly. One with no namespace gets `space`.
[[nodiscard]] std::string fullNameOf(std::string_view written, std::string_view space = {});
/// `urn:message:Shop.Contracts:OrderSubmitted`
[[nodiscard]] std::string urnOf(std::string_view fullName);
/// Where events of the type are published.
[[nodiscard]] std::string exchangeOf(std::string_view fullName, BusWire wire);
/// `MassTransit.Fault[[Shop.Contracts:ChargeCard]]`
[[nodiscard]] std::string faultNameOf(std::string_view fullName);

}  // namespace skald::server
