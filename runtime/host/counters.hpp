#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "runtime/core/message.hpp"

namespace skald {

/// What has happened since the process started.
struct Counters {
  std::array<std::uint64_t, static_cast<std::size_t>(Outcome::Rejected) + 1> messages{};  // by outcome
  std::uint64_t deadLetters = 0;
  std::uint64_t storeErrors = 0;
  std::map<std::pair<std::string, std::string>, std::uint64_t> breaches;  // by saga and deadline

  void count(Outcome outcome) { ++messages.at(static_cast<std::size_t>(outcome)); }
};

}  // namespace skald
