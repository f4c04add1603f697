#pragma once

#include <memory>
#include <string>

#include "runtime/core/decision.hpp"
#include "runtime/engine/records.hpp"

namespace skald {

/// Makes the messages that the effects of one step ask for.
class Envelopes {
 public:
  Envelopes(const Address& address, const Instance& instance, Instant now)
      : address_{address}, instance_{instance}, now_{now} {}

  /// A message with no data yet.
  [[nodiscard]] std::shared_ptr<Message> blank(std::string_view type, Number number, const Message* cause);
  // These two throw `Failure` if the value is not of its type, which only damaged bytecode can bring about.
  [[nodiscard]] std::shared_ptr<Message> command(const effect::Dispatch& dispatch);
  [[nodiscard]] std::shared_ptr<Message> event(const effect::Publish& event);
  [[nodiscard]] std::shared_ptr<Message> answer(const effect::Respond& respond);
  [[nodiscard]] std::shared_ptr<Message> faultEvent(const effect::Fault& fault, const Message& command);

 private:
  std::shared_ptr<Message> encode(const Program& program, MessageId type, const Value& data, Number number,
                                  const Message* cause);

  const Address& address_;
  const Instance& instance_;
  Instant now_;
};

}  // namespace skald
