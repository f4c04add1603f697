#pragma once

#include <string_view>
#include <vector>

#include "runtime/core/versions.hpp"
#include "runtime/engine/records.hpp"

// Finding instances by their `unique` and `indexed` fields.

namespace skald {

[[nodiscard]] bool hasLookups(const Versions& versions);
[[nodiscard]] IndexKey indexKeyOf(const Program& program, SlotId slot, const Value& value);
[[nodiscard]] std::vector<IndexEntry> indexEntriesOf(const Versions& versions, const Instance& instance);

/// Who sent the message that started this run, if its id has the form of a saga's.
[[nodiscard]] std::optional<Sender> starterOf(const Instance& instance);
/// Finds the instances, of any saga, that were started by a command whose id names this one as its sender.
[[nodiscard]] IndexKey childrenOf(const Instance& parent);

/// Whether some message waits for an instance to take a value of this field.
[[nodiscard]] bool isAwaited(const Versions& versions, std::string_view field);

/// A waiting room holds and remembers the messages that are routed by one value. It is stored as an absent instance
/// of the "saga" `Order.tracking`, which no real saga can be called.
[[nodiscard]] inline Address waitingRoomOf(const IndexKey& key) { return {key.saga + "." + key.field, key.value}; }
[[nodiscard]] inline std::string_view sagaOf(const Address& address) {
  return std::string_view{address.saga}.substr(0, address.saga.find('.'));
}
[[nodiscard]] inline bool isWaitingRoom(const Address& address) {
  return sagaOf(address).size() != address.saga.size();
}

}  // namespace skald
