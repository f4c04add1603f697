#include "tools/scenario/mailbox.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace skald::scenario {
namespace {

constexpr std::size_t shownMessages = 3;

}  // namespace

void Mailbox::expect(const MessagePattern& pattern, std::size_t count, std::uint32_t line) {
  std::size_t found = 0;
  std::vector<Letter*> taken;
  for (Letter& letter : letters_) {
    if (letter.takenOnLine != 0 || !pattern.fits(*letter.message)) continue;
    if (count == 0) {
      throw Mismatch{fmt::format("expected no {}, but one was {}", pattern.text(), verb_),
                     {"found " + suite_.show(*letter.message)}};
    }
    taken.push_back(&letter);
    if (++found == count) break;
  }
  if (found < count) {
    const bool takenBefore = std::ranges::any_of(
        letters_, [&](const Letter& letter) { return letter.takenOnLine != 0 && pattern.fits(*letter.message); });
    const std::string actual =
        found == 0 ? (takenBefore ? "no other was" : "none was")
                   : fmt::format("only {}{} {}", found, takenBefore ? " more" : "", found == 1 ? "was" : "were");
    throw Mismatch{fmt::format("expected {}{}, but {} {}", count == 1 ? "" : fmt::format("{} ", count), pattern.text(),
                               actual, verb_),
                   explainAbsence(pattern)};
  }
  for (Letter* letter : taken) letter->takenOnLine = line;
}

std::vector<std::string> Mailbox::explainAbsence(const MessagePattern& pattern) const {
  std::vector<std::string> details = nearMisses(pattern);
  std::set<std::uint32_t> takers;
  std::map<std::string, std::size_t> others;
  for (const Letter& letter : letters_) {
    if (letter.takenOnLine != 0 && pattern.fits(*letter.message)) takers.insert(letter.takenOnLine);
    if (letter.takenOnLine == 0) ++others[suite_.nameOf(letter.message->type)];
  }
  if (!takers.empty()) {
    details.push_back(fmt::format("each message is expected once, and line {} took one that fits", *takers.rbegin()));
  }
  if (details.empty() && !others.empty()) {
    std::vector<std::string> names;
    names.reserve(others.size());
    for (const auto& [name, count] : others) names.push_back(count == 1 ? name : fmt::format("{} {}", count, name));
    details.push_back(fmt::format("{} and not yet expected: {}", verb_, fmt::join(names, ", ")));
  }
  return details;
}

std::vector<std::string> Mailbox::nearMisses(const MessagePattern& pattern) const {
  std::multimap<std::size_t, const Message*> byDistance;
  for (const Letter& letter : letters_) {
    if (letter.takenOnLine != 0 || letter.message->type != pattern.wireName()) continue;
    const std::size_t distance = pattern.differences(*letter.message).size();
    if (distance > 0) byDistance.emplace(distance, letter.message.get());
  }
  std::vector<std::string> lines;
  std::size_t shown = 0;
  for (const auto& [distance, message] : byDistance) {
    if (shown++ == shownMessages) {
      lines.push_back(fmt::format("and {} more {}", byDistance.size() - shownMessages, pattern.name()));
      break;
    }
    lines.push_back("found " + suite_.show(*message));
    for (const std::string& difference : pattern.differences(*message)) lines.push_back("  where " + difference);
  }
  return lines;
}

}  // namespace skald::scenario
