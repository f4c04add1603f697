#pragma once

#include "runtime/engine/store.hpp"
#include "runtime/store/postgres/connection.hpp"

// The lists of `Store` other than those of instances. They throw `Refused` for its problems.

namespace skald::postgres {

[[nodiscard]] Page<AuditRecord> readHistory(Connection& connection, const Address& address, const PageRequest& request);
[[nodiscard]] Page<AuditEntry> readAuditTrail(Connection& connection, const PageRequest& request);
[[nodiscard]] Page<std::pair<std::string, Message>> readEvents(Connection& connection, const PageRequest& request);
[[nodiscard]] Page<DeadLetter> listDeadLetters(Connection& connection, const DeadLetterFilter& filter,
                                               const PageRequest& request);
[[nodiscard]] std::optional<DeadLetter> findDeadLetter(Connection& connection, const std::string& id);
[[nodiscard]] std::vector<DeadLetterGroup> groupDeadLetters(Connection& connection, const DeadLetterFilter& filter,
                                                            std::size_t max);

}  // namespace skald::postgres
