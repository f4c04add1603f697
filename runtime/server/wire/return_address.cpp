#include "runtime/server/wire/return_address.hpp"

namespace skald::server {
namespace {

void returnAddressMembers(auto archive, Is<ReturnAddress> auto& to) {
  archive(to.wire, to.type, to.messageId, to.requestId, to.correlationId, to.conversationId, to.responseAddress,
          to.faultAddress, to.sagaId, to.sagaType, to.data);
}

}  // namespace

ReturnAddress ReturnAddress::of(const Envelope& envelope, const AmqpMessage& message) {
  ReturnAddress to{.wire = envelope.wire,
                   .type = envelope.types.empty() ? std::string{} : envelope.types.front(),
                   .messageId = envelope.wireId,
                   .requestId = envelope.requestId,
                   .correlationId = envelope.correlationId,
                   .conversationId = envelope.message.conversationId,
                   .responseAddress = envelope.responseAddress,
                   .faultAddress = envelope.faultAddress,
                   .sagaId = std::string{message.header("NServiceBus.OriginatingSagaId")},
                   .sagaType = std::string{message.header("NServiceBus.OriginatingSagaType")}};
  // With direct reply-to, only the property has the name that the broker gave the sender.
  const std::string_view direct = "amq.rabbitmq.reply-to";
  if (message.replyTo.starts_with(direct) && to.responseAddress != message.replyTo) {
    to.responseAddress = "queue:" + message.replyTo;
  }
  return to;
}

ReturnAddress ReturnAddress::load(std::string_view bytes) {
  ReturnAddress to;
  returnAddressMembers(Loader{bytes}, to);
  return to;
}

std::string ReturnAddress::save() const {
  std::string bytes;
  returnAddressMembers(Saver{bytes}, *this);
  return bytes;
}

}  // namespace skald::server
