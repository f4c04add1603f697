#pragma once

#include <string_view>

#include "tools/verify/search/cast.hpp"
#include "tools/verify/search/watch.hpp"

namespace skald::verify {

/// A saga's `assume` lines. They are no part of its program, so they are compiled as the guards of extra `start` lines
/// in a copy of it.
class Assumptions {
 public:
  Assumptions(const compiler::Compilation& compilation, const Member& member);

  [[nodiscard]] bool concern(std::string_view wireName) const;
  /// Whether the message can occur. `instance` is null if there is none yet, and then a line that reads one holds.
  [[nodiscard]] bool allow(const Message& message, const Instance* instance, Instant now) const;

 private:
  const Program* original_;
  Program program_;
  std::vector<Item> lines_;
};

}  // namespace skald::verify
