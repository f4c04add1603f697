#include "runtime/choreography/trail.hpp"

#include <algorithm>
#include <tuple>

#include "runtime/core/unicode.hpp"

namespace skald::choreography {
namespace {

void keepLesser(std::string& own, const std::string& other) {
  if (!other.empty() && (own.empty() || other < own)) own = other;
}

}  // namespace

Instant Trail::time() const {
  if (sentAt != never) return sentAt;
  Instant earliest = never;
  for (const Attempt& attempt : attempts) earliest = std::min({earliest, attempt.startedAt, attempt.endedAt});
  return earliest == never ? seenAt : earliest;
}

void Trail::merge(const Trail& other) {
  for (const auto field :
       {&Trail::id, &Trail::type, &Trail::cause, &Trail::key, &Trail::trace, &Trail::sender, &Trail::senderConsumer}) {
    keepLesser(this->*field, other.*field);
  }
  sentAt = std::min(sentAt, other.sentAt);
  seenAt = std::min(seenAt, other.seenAt);
  for (const Attempt& attempt : other.attempts) {
    const auto place = std::ranges::lower_bound(attempts, attempt);
    if (place != attempts.end() && *place == attempt) continue;
    attempts.insert(place, attempt);
    if (attempts.size() <= mostAttempts) continue;
    attempts.erase(std::ranges::min_element(attempts, {}, [](const Attempt& one) {
      return std::tuple{one.outcome != Attempt::Outcome::Retrying, one.number};
    }));
  }
}

bool isUsableName(std::string_view text) {
  const auto isControl = [](char byte) { return static_cast<unsigned char>(byte) < ' '; };
  return text.size() <= longestName && std::ranges::none_of(text, isControl) && isUtf8(text);
}

}  // namespace skald::choreography
