#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/core/archive.hpp"
#include "runtime/core/authority.hpp"
#include "runtime/core/status.hpp"
#include "runtime/core/time.hpp"
#include "runtime/core/trace.hpp"

namespace skald {

struct CallError {
  std::string message;
  bool transient = false;
};

/// A message as it travels: its data is JSON, which each receiving saga version decodes with its own shape.
/// With `replyTo` it answers a call: by its `type`, by an `error`, or with neither as a plain acknowledgement.
struct Message {
  std::string type;  // the wire name
  std::string id;
  std::string data = "{}";
  std::string actor;
  std::optional<Instant> time;
  MessageHeaders headers;
  std::string causationId;
  std::string conversationId;
  std::string traceparent;
  std::string tracestate;

  std::string replyTo;
  std::optional<CallError> error;

  /// Of a command: which delivery this is, from 1. Of an error: which delivery failed, or 0 for the latest.
  std::uint32_t attempt = 0;
  std::string undoes;      // the id of the call that this command reverses
  std::string undoesType;  // that call's wire name, if known
  /// Of a command from a transport, and of its answer: where that goes, in a form that only the transport reads.
  std::string returnAddress;
  // The instance that sent it. Only the engine sets these.
  std::string saga;
  std::string key;
  /// The sender wants it refused unless its instance is at this revision. It is not stored.
  std::optional<std::uint64_t> ifRevision;

  std::shared_ptr<const Authority> authority;  // null if its sender may do anything; not stored

  [[nodiscard]] std::size_t weight() const {
    return sizeof(Message) + data.size() + returnAddress.size() +
           (headers.empty() ? 0 : bytesOfHeaders(headers) + headers.size() * sizeof(headers[0]));
  }
};

using MessagePointer = std::shared_ptr<const Message>;

void members(auto& archive, Is<CallError> auto& error) { archive(error.message, error.transient); }
void members(auto& archive, Is<Message> auto& message) {
  archive(message.type, message.id, message.data, message.actor, message.time, message.headers, message.causationId,
          message.conversationId, message.traceparent, message.tracestate, message.replyTo, message.error,
          message.attempt, message.undoes, message.undoesType, message.returnAddress, message.saga, message.key);
}

/// A failed delivery of a command.
struct Attempt {
  std::uint32_t number = 0;
  Instant time;
  std::string error;
};

void members(auto& archive, Is<Attempt> auto& attempt) { archive(attempt.number, attempt.time, attempt.error); }

}  // namespace skald
