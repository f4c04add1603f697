#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/core/result.hpp"

namespace skald::server {

struct Request {
  std::string method;  // HEAD arrives as GET
  std::string target;
  std::string body;
  // The headers that matter, empty if absent.
  std::string host, origin, accept, contentType, contentEncoding, idempotencyKey, ifMatch, lastEventId, traceparent;
};

struct Response {
  unsigned status = 200;
  std::string body;
  std::string_view contentType = "application/json";
  std::string headers;  // whole lines, each ending in CRLF
};

/// The way back to one client. It stays valid until `respond` or `endStream`, even if the client has gone.
class Exchange {
 public:
  virtual ~Exchange() = default;

  virtual void respond(const Response& response) = 0;

  [[nodiscard]] virtual bool hasHungUp() const = 0;
  /// The listener is called at most once, and not if the client has hung up already.
  virtual void onHangUp(std::function<void()> listener) = 0;

  /// Answers with server-sent events, in place of `respond`.
  virtual void beginStream() = 0;
  /// `sent` is called later, if the client has taken the text.
  virtual void stream(std::string_view text, std::function<void()> sent) = 0;
  virtual void endStream() = 0;
};

/// What answers requests.
class Application {
 public:
  virtual ~Application() = default;

  /// Sees the headers before the body is read, and may refuse the request.
  [[nodiscard]] virtual std::optional<Problem> screen(const Request& request) = 0;
  /// The request is valid only until this returns or answers.
  virtual void handle(Request& request, Exchange& exchange) = 0;
  /// The answer to a request that is refused before `handle`, and may be incomplete.
  [[nodiscard]] virtual Response refusal(const Request& request, const Problem& problem) = 0;
};

}  // namespace skald::server
