#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/core/message.hpp"
#include "runtime/core/result.hpp"

namespace skald {
class Catalog;
struct TokenConfig;
}  // namespace skald

namespace skald::server {

/// What a route needs.
enum class Role : std::uint8_t {
  Operate,  // includes all the others
  Read,
  Send,
  Work,
  SendOrWork,  // the handler checks each message
  Anyone,      // not even a token
  Inspect,     // includes `Read`, and sees payloads
  AnyToken,    // whatever its roles
};

[[nodiscard]] std::string_view nameOf(Role role);

/// Who makes a request: the holder of a token, or anyone on loopback when there are no tokens. Each objection is the
/// problem `forbidden`.
class Caller {
 public:
  explicit Caller(const TokenConfig& token);

  [[nodiscard]] bool has(Role role) const;
  [[nodiscard]] std::optional<Problem> objectionTo(Role needed) const;
  [[nodiscard]] std::optional<Problem> objectionToServing(std::string_view service) const;
  /// Marks the message as this caller's, unless its form and type show that the caller may not send it. The engine
  /// then checks the service of the call that it answers.
  [[nodiscard]] std::optional<Problem> sign(Message& message, const Catalog& catalog) const;

  std::string actor;
  std::shared_ptr<const Authority> authority;  // null if it may send and answer anything

 private:
  [[nodiscard]] std::optional<Problem> objectionToSending(const Message& message, const Catalog& catalog) const;

  bool operates_;
  bool reads_;
  bool inspects_;
  bool sends_;
  bool works_;
};

}  // namespace skald::server
