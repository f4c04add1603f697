#include "runtime/core/instance.hpp"

#include <algorithm>
#include <array>

#include "runtime/core/json.hpp"
#include "runtime/core/mix.hpp"

namespace skald {
namespace {

constexpr std::array<std::string_view, 7> statusNames{"absent", "running",   "compensating", "stuck",
                                                      "paused", "succeeded", "failed"};

// A version 8 UUID: 48 bits of serial, the version, 12 check bits; the variant, 30 check bits, 32 bits of number.
// The check bits come from the instance's random seed, so ids differ between databases.
constexpr std::uint64_t uuidVersionMask = 0xf000;
constexpr std::uint64_t uuidVersion = 0x8000;
constexpr std::uint64_t uuidVariant = std::uint64_t{1} << 63U;
constexpr std::uint64_t highCheckMask = 0x0fff;
constexpr std::uint64_t lowCheckMask = 0x3fffffff00000000;

}  // namespace

std::string_view nameOf(Status status) { return statusNames.at(static_cast<std::size_t>(status)); }

std::optional<Status> parseStatus(std::string_view name) {
  const auto* found = std::find(statusNames.begin() + 1, statusNames.end(), foldName(name));
  if (found == statusNames.end()) return std::nullopt;
  return static_cast<Status>(found - statusNames.begin());
}

Instant Instance::wakeAt() const {
  Instant earliest = alarms.empty() ? never : alarms.begin()->key.dueAt;
  for (const StartedDeadline& deadline : deadlines) {
    if (deadline.needsAttention(isBusy())) earliest = std::min(earliest, deadline.dueAt);
  }
  if (isBusy()) return earliest;
  for (const ArmedTimer& timer : timers) earliest = std::min(earliest, timer.dueAt);
  return earliest;
}

void Instance::keepDeferred(std::uint64_t position, Deferred entry) {
  if (entry.message) deferredBytes += entry.message->data.size();
  if (entry.expiresAt != never) alarms.set({entry.expiresAt, Alarm::Kind::DeferredExpiry, position}, {});
  deferred.set(position, std::move(entry));
}

void Instance::dropDeferred(std::uint64_t position) {
  const Deferred* entry = deferred.find(position);
  if (entry == nullptr) return;
  if (entry->message) deferredBytes -= entry->message->data.size();
  alarms.erase({entry->expiresAt, Alarm::Kind::DeferredExpiry, position});
  deferred.erase(position);
}

void Instance::restoreAlarms() {
  alarms = {};
  for (const auto& [number, call] : calls) {
    if (call.retryAt != never) alarms.set({call.retryAt, Alarm::Kind::Retry, number}, {});
    if (call.expiresAt != never) alarms.set({call.expiresAt, Alarm::Kind::UndoExpiry, number}, {});
  }
  for (const auto& [position, entry] : deferred) {
    if (entry.expiresAt != never) alarms.set({entry.expiresAt, Alarm::Kind::DeferredExpiry, position}, {});
  }
}

Uuid Instance::idOf(Number number) const {
  std::uint64_t saltThen = 0;
  for (const Generation& generation : generations) {
    if (generation.first <= number) saltThen = generation.salt;
  }
  const std::uint64_t check = mix(~seed ^ saltThen, number);
  return {serial << 16U | uuidVersion | (check & highCheckMask), uuidVariant | (check & lowCheckMask) | number};
}

SpanId Instance::spanOfStep(std::uint64_t madeRevision) const {
  return mix(mix(seed, UINT64_MAX - 2), madeRevision) | 1U;
}

SpanId Instance::spanOfMessage(Number number, std::uint32_t attempt) const {
  return mix(mix(seed, UINT64_MAX - 3), std::uint64_t{number} << 32U | attempt) | 1U;
}

const OriginPointer& Instance::originAt(const Lineage& step) const {
  if (const OriginPointer& origin = step.origin ? step.origin : lineage.origin) return origin;
  static const auto unknown = std::make_shared<const Origin>();
  return unknown;
}

std::optional<Sender> senderOf(Uuid id) {
  if ((id.high & uuidVersionMask) != uuidVersion) return std::nullopt;
  return Sender{id.high >> 16U, static_cast<Number>(id.low)};
}

}  // namespace skald
