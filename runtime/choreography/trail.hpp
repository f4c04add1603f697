#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/archive.hpp"
#include "runtime/core/time.hpp"

namespace skald::choreography {

inline constexpr std::size_t longestName = 256;       ///< In bytes, of an id, a type, a key or an application.
inline constexpr std::size_t longestErrorText = 300;  ///< In characters; the rest is cut.
inline constexpr std::size_t mostAttempts = 100;      ///< Of one message; those that were retried go first.

/// One try of one consumer at one message. A time that is unknown is `never`.
struct Attempt {
  enum class Outcome : std::uint8_t { Retrying, Failed, Handled };

  std::string application;
  std::string consumer;
  Instant startedAt = never;
  std::uint32_t number = 1;
  Outcome outcome = Outcome::Handled;
  Instant endedAt = never;
  std::string errorType;
  std::string errorText;

  auto operator<=>(const Attempt&) const = default;
};

/// What is known of one message, which is never its payload. An observation is a trail that knows little.
struct Trail {
  std::string id;
  std::string type;
  std::string cause;  ///< The id of the message that was being handled when this one was sent.
  std::string key;
  std::string trace;
  std::string sender;  ///< An application.
  std::string senderConsumer;
  Instant sentAt = never;
  std::vector<Attempt> attempts;  ///< Sorted.
  Instant seenAt = never;         ///< When Skald first heard of it.
  std::int64_t serial = 0;        ///< Its place in the store, which drops the lowest first.

  /// When it was sent, or the best stand-in.
  [[nodiscard]] Instant time() const;
  [[nodiscard]] std::pair<Instant, std::string_view> order() const { return {time(), id}; }
  /// The result depends on neither the order nor the repeats of what is merged: of two claims, the lesser stays.
  void merge(const Trail& other);
  bool operator==(const Trail&) const = default;
};

/// Whether the text can be an id or a name: UTF-8 within `longestName`, with no control character.
[[nodiscard]] bool isUsableName(std::string_view text);

void members(auto& archive, Is<Attempt> auto& one) {
  archive(one.application, one.consumer, one.startedAt, one.number, one.outcome, one.endedAt, one.errorType,
          one.errorText);
}
void members(auto& archive, Is<Trail> auto& one) {
  archive(one.id, one.type, one.cause, one.key, one.trace, one.sender, one.senderConsumer, one.sentAt, one.attempts,
          one.seenAt, one.serial);
}

}  // namespace skald::choreography
