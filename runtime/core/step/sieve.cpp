#include "runtime/core/step/sieve.hpp"

#include <algorithm>
#include <vector>

#include "runtime/core/step/split_guard.hpp"

namespace skald::stepping {
namespace {

constexpr std::size_t mostUnsieved = 8;

/// Wakes those for which the comparison may now come out otherwise. False if the watch is no longer of use.
bool catchUp(const Turn& turn, Sieve::Watch& watch, Sieve& sieve) {
  // Messages that another state has taken stay behind.
  if (watch.asleep.size() > 2 * turn.instance.deferred.size()) return false;
  const auto split = splitGuard(*turn.program, watch.guard, watch.sample, turn.instance.data);
  if (!split) return false;
  if (split->ofData == watch.threshold) return true;
  const Value before = std::exchange(watch.threshold, split->ofData);
  const auto [low, high] = std::minmax(before, split->ofData);
  while (const auto* sleeper = watch.asleep.firstFrom({low, 0})) {
    const auto key = sleeper->key;
    if (key.first > high) break;
    sieve.awake.set(key.second, {});
    watch.asleep.erase(key);
  }
  return true;
}

/// False unless each guard that the message meets, up to the item that fits, can be split.
bool watchGuards(const Turn& turn, std::uint64_t position, const Deferred& entry, Sieve& sieve) {
  const ActiveStates& active = turn.instance.active;
  for (std::size_t depth = active.size(); depth-- > 0;) {
    for (const Item& item : turn.state(active[depth].state).items) {
      if (item.kind == ItemKind::Fault || std::ranges::count(item.messages, entry.type) == 0) continue;
      if (item.kind == ItemKind::Join) return false;
      if (!item.guard) return true;
      auto split = splitGuard(*turn.program, *item.guard, entry.payload, turn.instance.data);
      if (!split) return false;
      auto watch = std::ranges::find(sieve.watches, *item.guard, &Sieve::Watch::guard);
      if (watch == sieve.watches.end())
        watch = sieve.watches.insert(watch, {*item.guard, entry.payload, split->ofData});
      watch->asleep.set({std::move(split->ofMessage), position}, {});
      if (split->holds) return true;
    }
  }
  return true;
}

}  // namespace

void updateSieve(Turn& turn) {
  Instance& instance = turn.instance;
  if (instance.deferred.size() <= mostUnsieved) {
    instance.sieves = {};
    return;
  }
  Sieve* sieve = instance.sieves.edit(instance.state);
  const auto isOfUse = [&](Sieve::Watch& watch) { return catchUp(turn, watch, *sieve); };
  if (sieve == nullptr || !std::ranges::all_of(sieve->watches, isOfUse)) instance.sieves.set(instance.state, {});
}

std::optional<std::uint64_t> nextWorthOffering(Instance& instance, std::uint64_t from) {
  if (Sieve* sieve = instance.sieves.edit(instance.state)) {
    while (const auto* woken = sieve->awake.firstFrom(from)) {
      const std::uint64_t position = woken->key;
      if (instance.deferred.contains(position)) return position;
      sieve->awake.erase(position);
    }
    from = std::max(from, sieve->seenBelow);
  }
  const auto* next = instance.deferred.firstFrom(from);
  return next != nullptr ? std::optional{next->key} : std::nullopt;
}

void noteDeferredAgain(Turn& turn, std::uint64_t position, bool conditional) {
  Sieve* sieve = turn.instance.sieves.edit(turn.instance.state);
  if (sieve == nullptr) return;
  sieve->seenBelow = std::max(sieve->seenBelow, position + 1);
  const Deferred& entry = *turn.instance.deferred.find(position);
  // What becomes of an answer or an undo also depends on its call.
  const bool standsAlone = entry.call == 0 && entry.message->undoes.empty() && !turn.isFinished();
  if (standsAlone && (!conditional || (entry.type && watchGuards(turn, position, entry, *sieve)))) {
    sieve->awake.erase(position);
  } else if (!sieve->awake.contains(position)) {
    sieve->awake.set(position, {});
  }
}

}  // namespace skald::stepping
