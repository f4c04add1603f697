#include "runtime/server/http/http_server.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/url/authority_view.hpp>
#include <unordered_map>
#include <vector>

#include "runtime/server/http/connection.hpp"

namespace skald::server {
namespace {

using Tcp = boost::asio::ip::tcp;

// Past the limit, this many more clients are told so. The rest are just closed.
constexpr std::size_t refusedConnections = 64;

std::optional<boost::asio::ip::address> addressOf(const boost::urls::authority_view& authority) {
  if (authority.has_userinfo()) return std::nullopt;
  const std::string host = authority.host_address();
  if (boost::iequals(host, "localhost")) return boost::asio::ip::address_v4::loopback();
  boost::system::error_code error;
  const auto address = boost::asio::ip::make_address(host, error);
  return error ? std::nullopt : std::optional{address};
}

Result<Tcp::endpoint> endpointOf(std::string_view text, const HttpSecurity& security) {
  const auto authority = boost::urls::parse_authority(text);
  // A port that is out of range reads as 0.
  if (!authority || authority->port() != std::to_string(authority->port_number())) {
    return Problem{"invalid_listen_address",
                   fmt::format("cannot listen on \"{}\": write HOST:PORT, as in 127.0.0.1:7420", text)};
  }
  const auto address = addressOf(*authority);
  if (security.loopbackOnly && !(address && address->is_loopback())) {
    return Problem{"invalid_listen_address", fmt::format("cannot listen on {}: {}", text, *security.loopbackOnly)};
  }
  if (!address) {
    return Problem{"invalid_listen_address",
                   fmt::format("cannot listen on {}: the host must be an IP address, or 0.0.0.0 for all", text)};
  }
  return Tcp::endpoint{*address, authority->port_number()};
}

class AsioServer final : public HttpServer {
 public:
  AsioServer(boost::asio::io_context& context, const Tcp::endpoint& endpoint, const HttpLimits& limits,
             const std::optional<TlsContext>& tls)
      : acceptor_{context, endpoint},
        ticker_{context},
        commons_{.limits = limits, .tls = tls, .release = [this](Connection& connection) { release(connection); }} {}

  [[nodiscard]] std::string address() const override {
    const Tcp::endpoint bound = acceptor_.local_endpoint();
    const std::string host = bound.address().to_string();
    return fmt::format("{}:{}", bound.address().is_v6() ? "[" + host + "]" : host, bound.port());
  }

  void start(Application& application) override {
    commons_.application = &application;
    tick();
  }

  void stop(std::function<void()> done) override {
    commons_.stopping = true;
    acceptor_.close();
    forEachConnection(&Connection::stop);
    stopped_ = std::move(done);
    reportIfStopped();
  }

 private:
  void accept() {
    if (commons_.stopping || std::exchange(accepting_, true)) return;
    acceptor_.async_accept([this](boost::system::error_code error, Socket socket) {
      accepting_ = false;
      // With no descriptors left, trying again at once would spin. The next tick does it.
      if (error || commons_.stopping) return;
      admit(std::move(socket));
      accept();
    });
  }

  void admit(Socket socket) {
    if (connections_.size() >= commons_.limits.connections + refusedConnections) return;
    const auto connection = std::make_shared<Connection>(std::move(socket), commons_);
    connections_.emplace(connection.get(), connection);
    connection->start();
    if (connections_.size() > commons_.limits.connections) {
      connection->refuse({"too_many_connections",
                          fmt::format("the server has its limit of {} connections", commons_.limits.connections)});
    }
  }

  void tick() {
    ++commons_.second;
    forEachConnection(&Connection::checkDeadline);
    accept();
    ticker_.expires_after(std::chrono::seconds{1});
    ticker_.async_wait([this](boost::system::error_code cancelled) {
      if (!cancelled) tick();
    });
  }

  void forEachConnection(void (Connection::*action)()) {
    std::vector<std::shared_ptr<Connection>> all;  // as the action may release some
    all.reserve(connections_.size());
    for (const auto& entry : connections_) all.push_back(entry.second);
    for (const auto& connection : all) ((*connection).*action)();
  }

  void release(Connection& connection) {
    connections_.erase(&connection);
    reportIfStopped();
  }

  void reportIfStopped() {
    if (stopped_ && connections_.empty()) std::exchange(stopped_, nullptr)();
  }

  boost::asio::basic_socket_acceptor<Tcp, Socket::executor_type> acceptor_;
  boost::asio::steady_timer ticker_;
  Commons commons_;
  std::unordered_map<const Connection*, std::shared_ptr<Connection>> connections_;
  bool accepting_ = false;
  std::function<void()> stopped_;
};

}  // namespace

Result<std::unique_ptr<HttpServer>> HttpServer::listen(boost::asio::io_context& context, std::string_view address,
                                                       HttpLimits limits, const HttpSecurity& security) {
  const Result<Tcp::endpoint> endpoint = endpointOf(address, security);
  if (!endpoint) return endpoint.problem();
  try {
    return std::unique_ptr<HttpServer>{std::make_unique<AsioServer>(context, *endpoint, limits, security.tls)};
  } catch (const boost::system::system_error& error) {
    const bool isBusy = error.code() == boost::asio::error::address_in_use;
    const std::string cause =
        isBusy ? "the port is in use; stop what holds it, or choose another" : error.code().message();
    return Problem{"cannot_listen", fmt::format("cannot listen on {}: {}", address, cause)};
  }
}

bool isLoopbackHost(std::string_view host) {
  const auto authority = boost::urls::parse_authority(host);
  const auto address = authority ? addressOf(*authority) : std::nullopt;
  return address && address->is_loopback();
}

}  // namespace skald::server
