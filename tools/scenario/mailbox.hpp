#pragma once

#include <cstdint>
#include <vector>

#include "tools/scenario/pattern.hpp"

namespace skald::scenario {

/// Messages that `expect` lines take, each at most once.
class Mailbox {
 public:
  /// Reports say that its messages were `verb`: "sent".
  Mailbox(const Suite& suite, const char* verb) : suite_{suite}, verb_{verb} {}

  void add(MessagePointer message) { letters_.push_back({std::move(message)}); }
  /// Takes the oldest `count` that fit; 0 demands that none does. Throws `Mismatch`.
  void expect(const MessagePattern& pattern, std::size_t count, std::uint32_t line);

 private:
  struct Letter {
    MessagePointer message;
    std::uint32_t takenOnLine = 0;
  };

  [[nodiscard]] std::vector<std::string> explainAbsence(const MessagePattern& pattern) const;
  [[nodiscard]] std::vector<std::string> nearMisses(const MessagePattern& pattern) const;

  const Suite& suite_;
  const char* verb_;
  std::vector<Letter> letters_;
};

}  // namespace skald::scenario
