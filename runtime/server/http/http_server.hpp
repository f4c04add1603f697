#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/server/http/exchange.hpp"
#include "runtime/server/http/http_limits.hpp"
#include "runtime/transport/tls/tls_channel.hpp"

namespace boost::asio {
class io_context;
}

namespace skald::server {

struct HttpSecurity {
  std::optional<TlsContext> tls;
  /// Unless this is reset, only a loopback address is taken, and this is the reason that any other is given.
  std::optional<std::string> loopbackOnly = "the API has no tokens; use a loopback address such as 127.0.0.1";
};

/// HTTP/1.1 on the thread of an `io_context`, which must not run again once the server is destroyed.
class HttpServer {
 public:
  /// Binds HOST:PORT; clients wait until `start`. The problems are `invalid_listen_address` and `cannot_listen`.
  [[nodiscard]] static Result<std::unique_ptr<HttpServer>> listen(boost::asio::io_context& context,
                                                                  std::string_view address, HttpLimits limits,
                                                                  const HttpSecurity& security = {});
  virtual ~HttpServer() = default;

  /// As bound: `127.0.0.1:7420`.
  [[nodiscard]] virtual std::string address() const = 0;
  virtual void start(Application& application) = 0;
  /// Takes no more requests, and calls back once those under way are answered.
  virtual void stop(std::function<void()> done) = 0;
};

/// Whether a `Host` header, with or without a port, can only mean this machine.
[[nodiscard]] bool isLoopbackHost(std::string_view host);

}  // namespace skald::server
