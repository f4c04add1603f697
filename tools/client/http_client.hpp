#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/core/result.hpp"

namespace skald::client {

using Headers = std::map<std::string, std::string>;

struct Request {
  std::string method = "GET";
  std::string target;  ///< A path and query, already escaped.
  std::string body;
  Headers headers;  ///< A body is JSON unless `Content-Type` is set. None may hold a line break.
  std::chrono::milliseconds timeout = std::chrono::minutes{2};
};

struct Response {
  unsigned status = 0;
  std::string body;
  Headers headers;  ///< With names in lower case.
};

/// A blocking HTTP/1.1 client for one server and one thread. It connects on first use, keeps the connection, and never
/// sends a request twice.
///
/// Any HTTP status is a response. The problems are `bad_url`, `invalid_ca_file`, `no_server`, `tls_failed` (nothing was
/// sent) and `no_answer` (the request may have taken effect).
class HttpClient {
 public:
  /// `http://host:port` or `https://host:port`, perhaps with a path that all targets follow, or just `host:port`.
  /// The authorities in `caFile` are trusted in place of the system's.
  explicit HttpClient(std::string url, std::string caFile = {});
  HttpClient(HttpClient&&) noexcept;
  HttpClient& operator=(HttpClient&&) noexcept;
  ~HttpClient();

  Result<Response> send(const Request& request);
  Result<Response> get(std::string target) { return send({.target = std::move(target)}); }
  Result<Response> post(std::string target, std::string body = {}) {
    return send({.method = "POST", .target = std::move(target), .body = std::move(body)});
  }

 private:
  class Connection;

  std::string url_;
  std::string caFile_;
  std::unique_ptr<Connection> connection_;
};

/// Makes any text safe as one path segment, or as a name or value in a query.
[[nodiscard]] std::string escape(std::string_view text);

}  // namespace skald::client
