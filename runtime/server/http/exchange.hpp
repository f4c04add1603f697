#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/core/result.hpp"

namespace skald::server {

class Caller;
struct Route;

/// What the application notes about a request, for when it handles or answers it.
struct RequestNotes {
  std::chrono::steady_clock::time_point began;
  const Caller* caller = nullptr;
  const Route* route = nullptr;
  bool mayHaveBody = true;
  bool relievesLoad = false;  // its body may use the reserve
};

struct Request {
  std::string method;  // HEAD arrives as GET
  std::string target;
  std::string body;
  // The headers that matter, empty if absent.
  std::string host, origin, accept, contentType, contentEncoding, idempotencyKey, ifMatch, lastEventId, traceparent;
  std::string tracestate, authorization;
  RequestNotes notes;
  std::vector<std::pair<std::string, std::string>> cloudEvent;  // the `ce-` headers, with names in lower case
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
  [[nodiscard]] virtual std::optional<Problem> screen(Request& request) = 0;
  /// Sees the body so far, or its latest part, while there is no room for it.
  virtual void skim(Request& /*request*/) {}
  /// The request is valid only until this returns or answers.
  virtual void handle(Request& request, Exchange& exchange) = 0;
  /// The answer to a request that is refused before `handle`, and may be incomplete.
  [[nodiscard]] virtual Response refusal(const Request& request, const Problem& problem) = 0;
  /// Is told of each answer as it begins.
  virtual void answered(const Request& /*request*/, unsigned /*status*/) {}
};

}  // namespace skald::server
