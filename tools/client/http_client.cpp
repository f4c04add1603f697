#include "tools/client/http_client.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <optional>

#include "runtime/transport/tls/tls_channel.hpp"

namespace skald::client {
namespace {

namespace http = boost::beast::http;
using boost::system::error_code;

constexpr std::chrono::seconds connectTimeout{10};
constexpr std::uint64_t maxResponseBytes = std::uint64_t{1} << 30U;
constexpr std::size_t readBufferBytes = 65536;

struct Address {
  bool secure = false;
  std::string host;
  std::string port;
  std::string authority;
  std::string prefix;
};

Result<Address> parseAddress(const std::string& url) {
  const std::string whole = url.find("://") == std::string::npos ? "http://" + url : url;
  const auto parsed = boost::urls::parse_uri(whole);
  const bool secure = parsed && parsed->scheme_id() == boost::urls::scheme::https;
  if (!parsed || (!secure && parsed->scheme_id() != boost::urls::scheme::http) || parsed->host().empty() ||
      parsed->has_userinfo() || parsed->has_query() || (parsed->has_port() && parsed->port_number() == 0)) {
    return Problem{"bad_url", fmt::format("`{}` is not a server address such as http://127.0.0.1:7420", url)};
  }
  std::string prefix{parsed->encoded_path()};
  if (prefix.ends_with('/')) prefix.pop_back();
  return Address{.secure = secure,
                 .host = parsed->host_address(),
                 .port = parsed->has_port() ? std::string{parsed->port()}
                         : secure           ? "443"
                                            : "80",
                 .authority = std::string{parsed->encoded_host_and_port()},
                 .prefix = std::move(prefix)};
}

}  // namespace

// Beast times out only asynchronous operations, so each is started and then run to its end.
class HttpClient::Connection {
 public:
  explicit Connection(Address address) : address_{std::move(address)} {}

  error_code connect() {
    error_code error;
    const auto endpoints = boost::asio::ip::tcp::resolver{context_}.resolve(address_.host, address_.port, error);
    if (error) return error;
    stream_.expires_after(connectTimeout);
    stream_.async_connect(endpoints, Completion{&error});
    finishOperation();
    if (!error) stream_.socket().set_option(boost::asio::ip::tcp::no_delay{true});
    return error;
  }

  Result<> secure(const TlsContext& context) {
    tls_.emplace(context, address_.host);
    error_code error = decrypt({});
    while (!error && !tls_->isEstablished()) {
      error = write({});
      if (!error) error = readMore();
    }
    if (!error) return {};
    return Problem{"tls_failed", tls_->failure().empty() ? error.message() : tls_->failure()};
  }

  /// An idle connection becomes readable only when the server closes it.
  bool usable() {
    pollfd watched{.fd = stream_.socket().native_handle(), .events = POLLIN};
    return keepAlive_ && ::poll(&watched, 1, 0) == 0;
  }

  error_code exchange(const Request& request, Response& response) {
    keepAlive_ = false;
    stream_.expires_after(request.timeout);
    // A server may refuse a body without reading it all, so the answer is read even when the write fails.
    const error_code writeError = write(textOf(request));
    ResponseParser parser;
    parser.body_limit(maxResponseBytes);
    parser.skip(request.method == "HEAD");
    parser.eager(true);
    const error_code readError = read(parser);
    if (readError) return writeError ? writeError : readError;

    keepAlive_ = !writeError && parser.keep_alive();
    response.status = parser.get().result_int();
    response.body = std::move(parser.get().body());
    for (const auto& field : parser.get()) {
      response.headers[boost::algorithm::to_lower_copy(std::string{field.name_string()})] = std::string{field.value()};
    }
    return {};
  }

 private:
  using ResponseParser = http::response_parser<http::string_body>;

  struct Completion {
    error_code* result;
    std::size_t* size = nullptr;
    void operator()(error_code error, std::size_t bytes) const {
      *result = error;
      if (size != nullptr) *size = bytes;
    }
    void operator()(error_code error, const boost::asio::ip::tcp::endpoint& /*chosen*/) const { *result = error; }
  };

  void finishOperation() {
    context_.restart();
    context_.run();
  }

  [[nodiscard]] std::string textOf(const Request& request) const {
    Headers headers = request.headers;
    headers.try_emplace("Host", address_.authority);
    if (!request.body.empty()) headers.try_emplace("Content-Type", "application/json");
    if (!request.body.empty() || request.method == "POST")
      headers["Content-Length"] = std::to_string(request.body.size());
    std::string text = fmt::format("{} {}{} HTTP/1.1\r\n", request.method, address_.prefix, request.target);
    for (const auto& [name, value] : headers) text += fmt::format("{}: {}\r\n", name, value);
    return text + "\r\n" + request.body;
  }

  error_code write(std::string_view text) {
    std::string wire;
    if (tls_) tls_->send(text, wire);
    error_code error;
    boost::asio::async_write(stream_, boost::asio::buffer(tls_ ? std::string_view{wire} : text), Completion{&error});
    finishOperation();
    return error;
  }

  error_code decrypt(std::string_view wire) {
    const bool failed = tls_->receive(wire, unparsed_) == TlsChannel::State::Failed;
    return failed ? make_error_code(boost::system::errc::protocol_error) : error_code{};
  }

  error_code readMore() {
    std::array<char, readBufferBytes> input;
    error_code error;
    std::size_t size = 0;
    stream_.async_read_some(boost::asio::buffer(input), Completion{&error, &size});
    finishOperation();
    if (tls_ && !error) return decrypt({input.data(), size});
    unparsed_.append(input.data(), size);
    return error;
  }

  error_code read(ResponseParser& parser) {
    error_code error;
    while (!error && !parser.is_done()) {
      if (!unparsed_.empty()) unparsed_.erase(0, parser.put(boost::asio::buffer(unparsed_), error));
      if (error == http::error::need_more || (!error && unparsed_.empty() && !parser.is_done())) error = readMore();
      if (error == boost::asio::error::eof && parser.got_some()) parser.put_eof(error);
    }
    return error;
  }

  Address address_;
  boost::asio::io_context context_{1};
  boost::beast::tcp_stream stream_{context_};
  std::optional<TlsChannel> tls_;
  std::string unparsed_;
  bool keepAlive_ = false;
};

HttpClient::HttpClient(std::string url, std::string caFile) : url_{std::move(url)}, caFile_{std::move(caFile)} {}
HttpClient::HttpClient(HttpClient&&) noexcept = default;
HttpClient& HttpClient::operator=(HttpClient&&) noexcept = default;
HttpClient::~HttpClient() = default;

Result<Response> HttpClient::send(const Request& request) {
  if (!connection_ || !connection_->usable()) {
    auto address = parseAddress(url_);
    if (!address) return address.problem();
    connection_ = std::make_unique<Connection>(*address);
    if (const auto error = connection_->connect()) {
      return Problem{"no_server", fmt::format("no server answers at {}: {}", url_, error.message())};
    }
    if (address->secure) {
      const Result<TlsContext> context = TlsContext::forClient(caFile_);
      if (!context) return context.problem();
      if (const Result<> secured = connection_->secure(*context); !secured) {
        return Problem{"tls_failed", fmt::format("no TLS connection to {}: {}", url_, secured.problem().message)};
      }
    }
  }
  Response response;
  if (const auto error = connection_->exchange(request, response)) {
    return Problem{"no_answer", fmt::format("the server at {} gave no answer: {}", url_, error.message())};
  }
  return response;
}

std::string escape(std::string_view text) { return boost::urls::encode(text, boost::urls::unreserved_chars); }

}  // namespace skald::client
