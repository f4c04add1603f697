#include "tools/scenario/call_book.hpp"

#include <map>

namespace skald::scenario {
namespace {

/// The most fitting comes first.
enum class Standing : std::uint8_t { Open, BackingOff, Faulted, Abandoned, Rejected, Answered };

Standing standingOf(const CallRecord* call, CallBook::Answer answer) {
  if (call == nullptr || call->succeeded) return Standing::Answered;
  if (call->refused) return answer == CallBook::Answer::Success ? Standing::Rejected : Standing::Answered;
  if (call->isBeingDelivered()) {
    const bool idle = answer == CallBook::Answer::Failure && call->delivery == Delivery::BackingOff;
    return idle ? Standing::BackingOff : Standing::Open;
  }
  return call->open ? Standing::Faulted : Standing::Abandoned;
}

}  // namespace

void CallBook::add(const MessagePointer& command) {
  if (ids_.insert(command->id).second) entries_.push_back({command});
}

std::optional<CallBook::Pick> CallBook::pick(const Query& query, Simulation& simulation) {
  std::map<Address, Instance> senders;
  const auto callOf = [&](const Message& command) {
    const auto [sender, isNew] = senders.try_emplace({command.saga, command.key});
    if (isNew) sender->second = simulation.inspect(sender->first).value().instance;
    return sender->second.calls.find(senderOf(*Uuid::parse(command.id))->number);
  };
  if (query.pick) {
    std::uint32_t position = 0;
    for (const Entry& entry : entries_) {
      if (!query.fits(*entry.command) || position++ != *query.pick) continue;
      const CallRecord* call = callOf(*entry.command);
      return Pick{entry.command, call != nullptr ? call->attempt : 0};
    }
    return std::nullopt;
  }
  std::optional<Pick> best;
  Standing bestStanding = Standing::Answered;
  for (Entry& entry : entries_) {
    if ((entry.succeeded && !query.answeredToo) || !query.fits(*entry.command)) continue;
    const CallRecord* call = callOf(*entry.command);
    const Standing standing = standingOf(call, query.answer);
    entry.succeeded = call == nullptr || call->succeeded;
    if (standing == Standing::Answered && !query.answeredToo) continue;
    if (standing < bestStanding || (standing == bestStanding && standing >= Standing::Abandoned)) {
      best = Pick{entry.command, call != nullptr ? call->attempt : 0};
      bestStanding = standing;
    }
    if (standing == Standing::Open) break;
  }
  return best;
}

std::vector<MessagePointer> CallBook::ofType(const std::string& wireName) const {
  std::vector<MessagePointer> commands;
  for (const Entry& entry : entries_) {
    if (entry.command->type == wireName) commands.push_back(entry.command);
  }
  return commands;
}

}  // namespace skald::scenario
