#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "runtime/core/message.hpp"

namespace skald::chaos {

/// A service that does what the docs ask of one: it has an inbox, and honours `undoes`.
class Bank {
 public:
  static constexpr int accounts = 6;
  static constexpr std::int64_t opening = 500;

  bool hasInbox = true;
  bool barsUndoneCalls = true;

  Message perform(const Message& command);

  /// What a transfer has taken from or given to accounts, after its undos.
  struct Booked {
    std::int64_t debited = 0;
    std::int64_t credited = 0;
  };
  [[nodiscard]] Booked bookedFor(const std::string& transfer) const;
  [[nodiscard]] std::int64_t total() const;

 private:
  struct Entry {
    std::string replyType;
    std::int64_t account = 0;
    std::int64_t change = 0;
  };

  Entry book(const Message& command);
  void move(const std::string& transfer, const Entry& entry, std::int64_t sign);

  std::vector<std::int64_t> balances_ = std::vector(accounts, opening);
  std::map<std::string, Entry> inbox_;
  std::map<std::string, Booked> booked_;
};

}  // namespace skald::chaos
