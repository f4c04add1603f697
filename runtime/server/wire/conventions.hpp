#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/core/time.hpp"

// What reading and writing the formats have in common.

namespace skald::server {

inline constexpr std::string_view massTransitContentType = "application/vnd.masstransit+json";
inline constexpr std::string_view plainJsonContentType = "application/json";
/// Begins the AMQP `app_id` of what Skald sends. Its inbox follows.
inline constexpr std::string_view skaldAppPrefix = "skald:";
inline constexpr std::string_view undoesHeader = "Skald-Undoes";
inline constexpr std::string_view undoesTypeHeader = "Skald-Undoes-Type";
/// The answer to a command that has no `returns`. It is taken in any namespace.
inline constexpr std::string_view acknowledgementType = "Skald.Acknowledged";

/// Whether a header belongs to the application, and so travels with the saga. The others belong to a bus or the broker.
[[nodiscard]] bool isApplicationHeader(std::string_view name);

/// The text itself if it is a GUID, and else one that depends only on it. Empty for empty text.
[[nodiscard]] std::string guidOf(std::string_view text);

/// `2026-03-04 05:06:07:123456 Z`
[[nodiscard]] std::string formatNServiceBusTime(Instant time);
[[nodiscard]] std::optional<Instant> parseNServiceBusTime(std::string_view text);

/// The place that an address of MassTransit or MyServiceBus stands for.
struct BusAddress {
  std::string name;
  bool isQueue = false;  // else an exchange
  bool isTemporary = false;

  [[nodiscard]] static BusAddress parse(std::string_view address);
};

}  // namespace skald::server
