#include "tests/chaos/bank.hpp"

#include <numeric>

namespace skald::chaos {
namespace {

std::int64_t numberIn(const std::string& json, const std::string& field) {
  return std::stoll(json.substr(json.find(':', json.find('"' + field + '"')) + 1));
}

}  // namespace

void Bank::move(const std::string& transfer, const Entry& entry, std::int64_t sign) {
  balances_.at(static_cast<std::size_t>(entry.account)) += sign * entry.change;
  (entry.change < 0 ? booked_[transfer].debited : booked_[transfer].credited) += sign * std::abs(entry.change);
}

Bank::Entry Bank::book(const Message& command) {
  const std::int64_t account = numberIn(command.data, "account");
  const std::int64_t amount = numberIn(command.data, "amount");
  if (command.type == "Credit" && account == 0) return {"Frozen"};
  if (command.type == "Debit" && balances_.at(static_cast<std::size_t>(account)) < amount) return {"Overdrawn"};
  const Entry entry = command.type == "Debit" ? Entry{"Debited", account, -amount} : Entry{"Credited", account, amount};
  move(command.key, entry, 1);
  return entry;
}

Message Bank::perform(const Message& command) {
  if (command.undoes.empty()) {
    if (!hasInbox || !inbox_.contains(command.id)) inbox_[command.id] = book(command);
    return {.type = inbox_[command.id].replyType, .replyTo = command.id};
  }
  if (const auto call = inbox_.find(command.undoes); call != inbox_.end()) {
    move(command.key, call->second, -1);
    call->second.change = 0;
  } else if (barsUndoneCalls) {
    inbox_[command.undoes] = {command.type == "UndoDebit" ? "Overdrawn" : "Frozen"};
  }
  return {.replyTo = command.id};
}

Bank::Booked Bank::bookedFor(const std::string& transfer) const {
  const auto found = booked_.find(transfer);
  return found == booked_.end() ? Booked{} : found->second;
}

std::int64_t Bank::total() const { return std::accumulate(balances_.begin(), balances_.end(), std::int64_t{0}); }

}  // namespace skald::chaos
