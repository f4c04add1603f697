#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/engine/engine.hpp"

// Request bodies. Each reader throws `Refused` when the body as a whole is at fault.

namespace skald::server {

inline constexpr std::size_t longestBatch = 100'000;

/// A message or a worker's result. One that has a problem keeps what could be read of it, such as its id.
struct Incoming {
  std::shared_ptr<Message> message = std::make_shared<Message>();
  std::optional<Problem> problem;
  std::string sendersId;  // what the answer calls it, if not by the message's id
};

struct MessagesBody {
  std::vector<Incoming> items;
  bool isBatch = false;
};

struct WorkBody {
  WorkRequest request;
  std::vector<std::string> extend;
  std::vector<Incoming> results;
};

/// How to replay or discard dead letters.
struct LetterOrder {
  std::optional<std::string> data;
  std::string reason;
  bool dryRun = false;
};

struct MigrationBody {
  MigrationOrder order;                                         // with no filter yet
  std::vector<std::pair<std::string, std::string>> conditions;  // as in the query of a list of instances
};

/// One message, an array of them, or one on each line.
[[nodiscard]] MessagesBody readMessages(std::string& body, bool declaredAsLines);
[[nodiscard]] WorkBody readWork(std::string& body);
/// A webhook's response: a worker's result that needs no id.
[[nodiscard]] Incoming readReply(std::string& body);
[[nodiscard]] Repair readRepair(std::string& body);
[[nodiscard]] MigrationBody readMigration(std::string& body);
/// The body may be empty.
[[nodiscard]] LetterOrder readLetterOrder(std::string& body);
void checkReason(std::string_view reason, bool isRequired);

/// Refuses one more item for a request that has this many.
void refuseFullBatch(std::size_t count);

/// A duration that is not negative. `code` is that of the problem.
[[nodiscard]] Duration durationOf(std::string_view field, std::string_view text, const char* code);

}  // namespace skald::server
