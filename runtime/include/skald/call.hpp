#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace skald {

struct Message;

/// Thrown by a handler for a failure that no retry can mend. Any other exception is transient.
class Permanent : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What travels with a command or an event.
class Envelope {
 public:
  explicit Envelope(std::shared_ptr<const Message> message) : message_{std::move(message)} {}

  /// The same for every delivery, so it serves as an idempotency key.
  [[nodiscard]] const std::string& id() const;
  [[nodiscard]] const std::string& type() const;
  /// As JSON.
  [[nodiscard]] const std::string& data() const;
  /// With `key`, the instance that sent it.
  [[nodiscard]] const std::string& saga() const;
  [[nodiscard]] const std::string& key() const;
  [[nodiscard]] const std::string& traceparent() const;
  [[nodiscard]] const std::string& tracestate() const;
  [[nodiscard]] const std::vector<std::pair<std::string, std::string>>& headers() const;

 protected:
  std::shared_ptr<const Message> message_;
};

/// One delivery of a command.
class Call : public Envelope {
 public:
  using Envelope::Envelope;

  /// Counts from 1.
  [[nodiscard]] std::uint32_t attempt() const;
  /// The id of the call that this command reverses, or empty. That call may come later or never.
  [[nodiscard]] const std::string& undoes() const;
};

}  // namespace skald
