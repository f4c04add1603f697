#include "tools/scenario/transit.hpp"

#include <algorithm>

namespace skald::scenario {

void Transit::hold(MessagePattern pattern, bool reply, std::uint32_t passing) {
  traps_.push_back({std::move(pattern), reply, passing});
  simulation_.holdBack([this](const Message& message) { return catches(message); });
}

bool Transit::release() {
  if (held_.empty()) return false;
  releasing_ = std::exchange(held_, {});
  simulation_.restart();
  releasing_.clear();
  return true;
}

bool Transit::catches(const Message& message) {
  const auto isThis = [&](const MessagePointer& other) { return other->id == message.id; };
  if (std::ranges::any_of(releasing_, isThis)) return false;
  if (std::ranges::any_of(held_, isThis)) return true;
  for (auto trap = traps_.begin(); trap != traps_.end(); ++trap) {
    if (!fits(*trap, message) || trap->passing-- > 0) continue;
    traps_.erase(trap);
    held_.push_back(std::make_shared<const Message>(message));
    return true;
  }
  return false;
}

bool Transit::fits(const Trap& trap, const Message& message) const {
  if (!trap.reply) return message.replyTo.empty() && trap.pattern.fits(message);
  return std::ranges::any_of(simulation_.timeline(), [&](const Happening& happening) {
    const auto* sent = std::get_if<Happening::Sent>(&happening.what);
    return sent != nullptr && sent->message->id == message.replyTo && trap.pattern.fits(*sent->message);
  });
}

}  // namespace skald::scenario
