#pragma once

#include "runtime/server/wire/envelope.hpp"

namespace skald::server {

/// All that it takes to answer a message, however much later. It is stored with the saga's open request.
struct ReturnAddress {
  BusWire wire = BusWire::MassTransit;
  std::string type;
  std::string messageId;
  std::string requestId;
  std::string correlationId;
  std::string conversationId;
  std::string responseAddress;
  std::string faultAddress;
  std::string sagaId;  // of an NServiceBus saga that sent it
  std::string sagaType;
  std::string data;  // which a `Fault<T>` repeats

  /// With no data.
  [[nodiscard]] static ReturnAddress of(const Envelope& envelope, const AmqpMessage& message);
  [[nodiscard]] static ReturnAddress load(std::string_view bytes);
  [[nodiscard]] std::string save() const;
};

}  // namespace skald::server
