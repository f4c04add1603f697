#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "runtime/transport/http/endpoint.hpp"

namespace boost::asio {
class io_context;
}

namespace skald {

using HttpHeaders = std::vector<std::pair<std::string, std::string>>;

struct HttpPost {
  std::string contentType = "application/json";
  HttpHeaders headers;  // one that `flawInHeader` refuses is left out
  std::string body;
};

struct HttpAnswer {
  unsigned status = 0;
  HttpHeaders headers;  // with names in lower case
  std::string body;
  bool cutShort = false;  // the body was longer than the limit, and is left out

  /// Empty if it is absent.
  [[nodiscard]] std::string_view header(std::string_view lowerCaseName) const;
};

/// Posts to one endpoint over HTTP/1.1, on the thread of an `io_context`. Each request under way has a connection,
/// so the caller bounds their number. Connections are kept alive, and a request that finds its connection closed is
/// repeated once on a new one. With HTTPS, the certificate and its host name are verified. Redirects are not followed.
class HttpSender {
 public:
  /// The problem is `invalid_ca_file`.
  [[nodiscard]] static Result<std::unique_ptr<HttpSender>> open(boost::asio::io_context& context, HttpEndpoint endpoint,
                                                                std::size_t maxBodyBytes);
  /// Ends the requests under way, and drops their callbacks.
  virtual ~HttpSender() = default;

  /// Calls back once, later. The problem is `no_answer`, and its message holds no secret.
  virtual void post(const HttpPost& request, std::function<void(Result<HttpAnswer>)> done) = 0;
};

}  // namespace skald
